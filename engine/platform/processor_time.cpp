#include "engine/platform/processor_time.h"

#include <ctime>

namespace opscope {
namespace {

std::int64_t readClock(clockid_t clock) {
    constexpr std::int64_t kNsPerSecond = 1'000'000'000;
    timespec time{};
    clock_gettime(clock, &time);
    return (time.tv_sec * kNsPerSecond) + time.tv_nsec;
}

} // namespace

std::int64_t threadProcessorNs() {
    return readClock(CLOCK_THREAD_CPUTIME_ID);
}

std::int64_t processProcessorNs() {
    return readClock(CLOCK_PROCESS_CPUTIME_ID);
}

} // namespace opscope
