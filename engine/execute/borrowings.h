#pragma once

#include "engine/execute/tensor.h"
#include "kernels/ir/graph.h"

#include <span>
#include <utility>
#include <vector>

namespace opscope {

class Planner;

/// The outer values that a copy of a body, or a chain of stages on another thread, sees without their references,
/// whose counts are not for sharing.
class Borrowings {
public:
    void add(Planner& outer, Planner& own, std::span<const ValueId> values);
    /// Takes up their present data and shapes.
    void refresh() const;

private:
    std::vector<std::pair<const Tensor*, Tensor*>> m_tensors;
};

} // namespace opscope
