#include "engine/platform/interrupt.h"

#include "engine/errors.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <csignal>
#include <limits>
#include <system_error>
#include <thread>

namespace opscope {
namespace {

// A signal handler can reach nothing but globals. The descriptor wakes a wait whichever thread the handler runs on,
// and also one that starts just after the signal.
std::atomic<int> caughtSignal{0};
std::atomic<int> wakeDescriptor{-1};

void onSignal(int signal) {
    caughtSignal = signal;
    eventfd_write(wakeDescriptor, 1);
}

bool waitFor(pollfd source, double timeoutNs) {
    constexpr double kLongestPollMs = 60'000;
    const auto start = std::chrono::steady_clock::now();
    while (true) {
        const std::chrono::duration<double, std::nano> waited = std::chrono::steady_clock::now() - start;
        const double leftMs = std::clamp(std::ceil((timeoutNs - waited.count()) / 1e6), 0.0, kLongestPollMs);
        std::array<pollfd, 2> sources{{source, {wakeDescriptor, POLLIN, 0}}};
        if (poll(sources.data(), sources.size(), static_cast<int>(leftMs)) < 0 && errno != EINTR) {
            throw RunError("cannot wait for another process: " + std::generic_category().message(errno));
        }
        if (caughtSignal != 0) {
            throw Interrupted(caughtSignal);
        }
        if (sources[0].revents != 0) {
            return true;
        }
        if (leftMs == 0) {
            return false;
        }
    }
}

} // namespace

void catchInterrupts() {
    if (wakeDescriptor < 0) {
        wakeDescriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    }
    struct sigaction action{};
    action.sa_handler = onSignal;
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

void interruptWhenInputCloses() {
    // The output closes with it. Unlike ignoring the signal, a handler does not pass to the programs that this one
    // starts.
    static_cast<void>(std::signal(SIGPIPE, onSignal));
    std::thread([] {
        pollfd input{STDIN_FILENO, POLLRDHUP, 0};
        while (poll(&input, 1, -1) < 0 && errno == EINTR) {
        }
        onSignal(SIGTERM);
    }).detach();
}

bool waitForInput(int descriptor, double timeoutNs) {
    return waitFor({descriptor, POLLIN, 0}, timeoutNs);
}

void waitForRoom(int descriptor) {
    waitFor({descriptor, POLLOUT, 0}, std::numeric_limits<double>::infinity());
}

} // namespace opscope
