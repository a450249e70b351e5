#pragma once

#include "engine/execute/allocator.h"
#include "kernels/ir/graph.h"

namespace opscope {

/// Counts the graph that retrace will build against the memory cap, as it can dwarf the tensors. Throws Unavailable if
/// it does not fit, or if it `mustBeWhole` and has too many nodes to unroll.
void reserveUnrolledGraph(const Graph& graph, MemoryBudget& budget, bool mustBeWhole);

} // namespace opscope
