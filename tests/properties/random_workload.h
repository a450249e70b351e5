#pragma once

#include "engine/workload/workload.h"

#include <cstdint>

namespace opscope::test {

/// A well-typed workload that, at every point of its sweep, runs to its end or, seldom, to a fault in its data.
/// All its values are small whole numbers or NaN, and what rounds is brought back to one, so no order of arithmetic
/// changes a result or flips a branch.
Workload randomWorkload(std::uint64_t seed);

} // namespace opscope::test
