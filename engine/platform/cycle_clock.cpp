#include "engine/platform/cycle_clock.h"

#include <chrono>
#include <limits>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace opscope {
namespace {

bool hasInvariantCounter() noexcept {
#ifdef __x86_64__
    constexpr unsigned kPowerManagementLeaf = 0x80000007;
    constexpr unsigned kInvariantTscBit = 1U << 8U;
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid(kPowerManagementLeaf, &eax, &ebx, &ecx, &edx) != 0 && (edx & kInvariantTscBit) != 0;
#else
    return false;
#endif
}

double calibrate() {
    constexpr std::int64_t kSpanNs = 2'000'000;
    const ClockReading first = readBothClocks();
    ClockReading last = first;
    while (last.nanoseconds - first.nanoseconds < kSpanNs) {
        last = readBothClocks();
    }
    return static_cast<double>(last.nanoseconds - first.nanoseconds) / static_cast<double>(last.ticks - first.ticks);
}

} // namespace

const bool kHasSteadyCounter = hasInvariantCounter();

/// Of several tries, the one in which the two clocks were read closest together.
ClockReading readBothClocks() {
    ClockReading best;
    std::int64_t narrowest = std::numeric_limits<std::int64_t>::max();
    for (int attempt = 0; attempt < 8; ++attempt) {
        const std::int64_t before = readTicks();
        const std::int64_t nanoseconds = steadyNanoseconds();
        const std::int64_t width = readTicks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = {before + width / 2, nanoseconds};
        }
    }
    return best;
}

std::int64_t steadyNanoseconds() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double nanosecondsPerTick() {
    static const double ratio = calibrate();
    return ratio;
}

} // namespace opscope
