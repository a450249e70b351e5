#pragma once

#include "engine/workload/workload.h"

namespace opscope::test {

enum class Order : std::uint8_t {
    /// The format fixes every result.
    Fixed,
    /// There are shuffles anywhere, so only the serial pipeline can tell the result.
    Shuffled,
    /// Each output is a collect that comes after a shuffle or a stage with `ordered: false`.
    Permuted,
};

/// Pipelines of small int64 tensors, with `parallel` and prefetches here and there. Some fail, or would if an element
/// were consumed. The reference has a verdict on it.
Workload randomPipeline(std::uint64_t seed, Order order);

} // namespace opscope::test
