#pragma once

#include "kernels/ir/graph.h"

#include <unordered_set>

namespace opscope::emit {

/// The values that may differ between the slices of a map that they lie in.
std::unordered_set<ValueId> valuesThatVaryBySlice(const Block& root);

} // namespace opscope::emit
