#include "engine/execute/retrace_budget.h"

#include "engine/errors.h"
#include "engine/passes/passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {

void reserveUnrolledGraph(const Graph& graph, MemoryBudget& budget, bool mustBeWhole) {
    // A node with its value, place and step.
    constexpr double kBytesPerNode = 1024;
    double nodes = 0;
    for (const Node& node : graph.root.nodes) {
        nodes += unrolledNodeCount(node, graph.values);
    }
    if (mustBeWhole && nodes > kMostUnrolledNodes) {
        throw Unavailable(fmt::format("its unrolled graph would have {:.0f} nodes, and retrace builds at most {:.0f}",
                                      nodes, kMostUnrolledNodes));
    }
    const auto bytes = static_cast<std::int64_t>(std::min(nodes, kMostUnrolledNodes) * kBytesPerNode);
    if (!budget.tryTake(bytes)) {
        budget.refuse(bytes);
    }
}

} // namespace opscope
