#include "engine/measure/statistics.h"
#include "engine/measure/summary.h"
#include "tests/benchmarks/goals.h"
#include "tests/benchmarks/suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace opscope {
namespace {

constexpr double kWantedDelayNs = 50;

// The dispatch takes a plain function, so its length has to be a global.
int g_delaySteps = 0;

/// Nothing after it starts before all that is before it has finished.
void fence() {
#ifdef __x86_64__
    asm volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    asm volatile("isb" ::: "memory");
#endif
}

/// A chain of multiplications that each wait for the last. Without the fences an out-of-order processor would run
/// the code around the chain at the same time, and it would delay a dispatch by less than it costs by itself.
[[gnu::noinline]] void multiplyBetweenFences(int steps) {
    std::uint64_t value = 3;
    fence();
    for (int step = steps; step > 0; --step) {
        value *= value;
        asm volatile("" : "+r"(value));
    }
    fence();
}

void delay() {
    multiplyBetweenFences(g_delaySteps);
}

/// The fences also slow the code around them, by an amount that cannot be timed apart. So the baseline has them too.
void noDelay() {
    multiplyBetweenFences(0);
}

/// By a plain loop and a plain clock that share nothing with the measuring code.
double timeCallNs(void (*volatile function)()) {
    constexpr int kCalls = 10'000;
    std::vector<double> timesNs(15);
    for (double& ns : timesNs) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kCalls; ++i) {
            function();
        }
        ns = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / kCalls;
    }
    return median(timesNs);
}

double timeDelayNs() {
    return timeCallNs(delay) - timeCallNs(noDelay);
}

void calibrateDelay() {
    g_delaySteps = 100;
    for (int attempt = 0; attempt < 4; ++attempt) {
        g_delaySteps =
            static_cast<int>(std::lround(g_delaySteps * std::clamp(kWantedDelayNs / timeDelayNs(), 0.25, 2.0)));
    }
}

/// The row "dispatch" of the breakdown.
double dispatchPerKernelNs(std::span<const RoundResult> rounds) {
    const Point point = summarisePoint({.strategy = "graph"}, rounds);
    const OpRecord last = summariseOps(point, rounds).back();
    return last.op == "dispatch" ? last.totalNs.value_or(NAN) / static_cast<double>(point.counts.kernels) : NAN;
}

/// Maps the expression over 1024 rows, with and without the delay. The delay's own cost is timed between the rounds,
/// so that all three figures see the same machine.
Goal recoverDelay(const std::string& kernels, const std::string& expression) {
    constexpr int kRounds = 15;
    const Workload workload = mappedFormula(expression);
    const RoundRequest request{.params = paramsAt(workload, 1024), .strategy = Strategy::Graph};
    calibrateDelay();
    LocalWorker plainWorker(workload, noDelay);
    LocalWorker delayedWorker(workload, delay);
    std::vector<RoundResult> plain;
    std::vector<RoundResult> delayed;
    std::vector<double> delaysNs;
    for (int round = 0; round < kRounds; ++round) {
        addRound(plainWorker, request, plain);
        addRound(delayedWorker, request, delayed);
        delaysNs.push_back(timeDelayNs());
    }
    const Point point = summarisePoint({}, delayed);
    const double foundNs = dispatchPerKernelNs(delayed) - dispatchPerKernelNs(plain);
    const double plantedNs = median(delaysNs);
    const double error = (foundNs / plantedNs) - 1;
    return {"A delay in each dispatch of " + kernels,
            fmt::format("{:.1f} ns planted, {:.1f} ns found by {} ({:+.0f}%)", plantedNs, foundNs, point.overheadMethod,
                        100 * error),
            "within 10%", std::abs(error) <= 0.1};
}

} // namespace

std::vector<Goal> measurePlantedDelay() {
    return {recoverDelay("tiny kernels", "(row - mean(row)) / (std(row) + 1e-6)"),
            recoverDelay("2 µs kernels", "spin(row, us=2)")};
}

} // namespace opscope
