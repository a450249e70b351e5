#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <vector>

namespace opscope {

/// What two correct calls have to agree on, in an output.
enum class OutputOrder : std::uint8_t {
    Fixed,
    /// It holds the same values, in any order.
    Permuted,
    /// The order of a stream decides its values, as with `data.take` or `data.reduce`.
    Arbitrary,
};

/// For each output of a valid workload, how stages with `ordered: false` bear on it. With `shufflesDiffer`,
/// as between two frameworks, data.shuffle counts as one.
std::vector<OutputOrder> outputOrders(const Workload& workload, const Params& params, bool shufflesDiffer = false);

} // namespace opscope
