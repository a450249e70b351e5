#pragma once

#include <cstdint>

namespace opscope {

/// Whether the processor counts cycles at a steady rate.
extern const bool kHasSteadyCounter;
std::int64_t steadyNanoseconds();

/// The cheapest steady clock of this processor, for tracing. All threads read the same time.
inline std::int64_t readTicks() {
#ifdef __x86_64__
    if (kHasSteadyCounter) [[likely]] {
        return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
    }
#endif
    return steadyNanoseconds();
}

/// The first call takes a few milliseconds to compare the clock with the system's.
double nanosecondsPerTick();

inline double ticksToNs(std::int64_t ticks) {
    return static_cast<double>(ticks) * nanosecondsPerTick();
}

/// One moment on both this clock and std::chrono::steady_clock.
struct ClockReading {
    std::int64_t ticks = 0;
    std::int64_t nanoseconds = 0;
};

ClockReading readBothClocks();

} // namespace opscope
