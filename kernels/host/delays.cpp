#include "kernels/host/host_ops.h"

#include <chrono>
#include <thread>

namespace opscope::host {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

void computeFor(Microseconds duration) {
    // Few enough that the clock is read about every 50 ns.
    constexpr int kStepsPerReading = 8;
    const auto start = std::chrono::steady_clock::now();
    volatile std::uint64_t state = 1;
    while (std::chrono::steady_clock::now() - start < duration) {
        for (int step = 0; step < kStepsPerReading; ++step) {
            state = (state * 6364136223846793005U) + 1;
        }
    }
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
