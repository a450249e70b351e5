#pragma once

#include "engine/workload/workload.h"

#include <cstddef>
#include <vector>

namespace opscope {

struct NodeOrder {
    /// Every node's index, each after those that it reads, as far as cycles allow.
    std::vector<std::size_t> sorted;
    /// In each cycle, a node reads the next, and the last reads the first.
    std::vector<std::vector<std::size_t>> cycles;
};

/// Counts what a node reads through its inputs, attributes, formulas and bodies. It does not recurse along wires, so
/// a chain of any length is safe.
NodeOrder orderNodes(const DrawnGraph& graph);

} // namespace opscope
