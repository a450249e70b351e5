#pragma once

#include "engine/check/program.h"
#include "engine/passes/code_listing.h"

#include <span>

namespace opscope {

/// The text and the owners of a graph that passes have made of the program. Values are named after their nodes, so two
/// graphs that differ only in how they number values have one text. A graph that has grown to many times the program's
/// size is cut short. `devices` names the places; if it is empty, no line says where it runs.
CodeListing describePlan(const Graph& graph, const Program& program, const SiteTable& sites,
                         std::span<const std::string> devices = {});

} // namespace opscope
