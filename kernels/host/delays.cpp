#include "kernels/host/host_ops.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace opscope::host {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

/// A longer time between two readings of the clock means that the thread was preempted.
constexpr std::chrono::steady_clock::duration kSlowestReading = std::chrono::nanoseconds(100);

void computeFor(Microseconds duration) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    const auto length = std::chrono::duration_cast<Clock::duration>(duration);
    Clock::duration elapsed{};
    Clock::duration reading = length;
    volatile std::uint64_t state = 1;
    // Starting, stopping, and noticing late that the time is up take about two readings that the clock does not see.
    do {
        state = (state * 6364136223846793005U) + 1;
        const Clock::duration before = std::exchange(elapsed, Clock::now() - start);
        reading = std::min({reading, elapsed - before, kSlowestReading});
    } while (elapsed + (2 * reading) < length);
}

} // namespace

HostKernel prepareSpin(const OpCall& call) {
    return [duration = Microseconds(call.attributes.microseconds)](const void* const*, void*) { computeFor(duration); };
}

HostKernel prepareSleep(const OpCall& call) {
    return [duration = Microseconds(call.attributes.microseconds)](const void* const*, void*) {
        std::this_thread::sleep_for(duration);
    };
}

} // namespace opscope::host
