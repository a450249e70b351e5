#pragma once

#include "engine/execute/plan.h"
#include "engine/passes/code_listing.h"
#include "engine/passes/named_passes.h"

namespace opscope {

/// The plan as it was checked, and after each pass and placement. `planned` is the graph that runs. Those before it
/// were not kept, so their passes run again here, on a copy of the sites.
std::vector<CodeListing> listPlans(const Program& program, std::span<const GraphPass> passes, const Graph& planned,
                                   const Runtime& runtime);

/// The source of each kernel that has been generated for the plan, and then what stands before them.
std::vector<CodeListing> listKernels(const Graph& planned, const PlanContext& context);

} // namespace opscope
