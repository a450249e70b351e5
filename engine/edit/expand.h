#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Replaces an `expr` with a node for each of its ops, and gives their paths. The last keeps the id, so that its
/// readers stay. Throws InputError if the formula does not parse or has no op.
std::vector<std::string> expandFormula(Workload& workload, std::string_view path);

} // namespace opscope
