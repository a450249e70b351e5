#pragma once

#include "kernels/host/threads.h"

#include <algorithm>
#include <cstdint>

namespace opscope::host {

/// The least work, in float additions over arrays, that goes to threads. It is the size from which two threads beat
/// one in tests/benchmarks/threads_benchmark.cpp, which times the same addition both ways at doubling sizes.
inline constexpr std::int64_t kThreadedWork = std::int64_t{1} << 17;

constexpr std::int64_t divideRoundingUp(std::int64_t dividend, std::int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/// The work of one memcpy.
constexpr std::int64_t copyCost(std::int64_t bytes) {
    return 4 + (bytes / 4);
}

/// Runs `body(begin, end)` over `count` items, on threads if they repay their start. Kernels make each item's result
/// independent of the range that it falls in, and so of the number of threads.
template <class Body>
void splitWork(std::int64_t count, std::int64_t workPerItem, const Body& body) {
    if (count * workPerItem < kThreadedWork) {
        body(std::int64_t{0}, count);
    } else {
        parallelFor(count, divideRoundingUp(kThreadedWork / 4, workPerItem), body);
    }
}

/// As splitWork, over items in groups of one size. Calls `visit(group, first, count, position)` for runs of items that
/// lie in one group, where `first` counts from the group's start and `position` from the start of all.
template <class Visitor>
void splitGroups(std::int64_t groups, std::int64_t groupSize, std::int64_t workPerItem, const Visitor& visit) {
    splitWork(groups * groupSize, workPerItem, [&](std::int64_t begin, std::int64_t end) {
        std::int64_t group = begin == 0 ? 0 : begin / groupSize;
        for (std::int64_t first = begin - (group * groupSize); begin < end; ++group, first = 0) {
            const std::int64_t count = std::min(groupSize - first, end - begin);
            visit(group, first, count, begin);
            begin += count;
        }
    });
}

} // namespace opscope::host
