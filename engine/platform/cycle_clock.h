#pragma once

#include <cstdint>

namespace opscope {

/// The cheapest steady clock of this processor, for tracing. All threads read the same time.
std::int64_t readTicks();
/// The first call takes a few milliseconds to compare the clock with the system's.
double nanosecondsPerTick();

} // namespace opscope
