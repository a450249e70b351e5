#include "engine/analysis/breakdown.h"
#include "engine/analysis/node_costs.h"
#include "engine/measure/statistics.h"
#include "engine/measure/summary.h"
#include "engine/measure/units.h"
#include "engine/platform/cycle_clock.h"
#include "kernels/host/threads.h"
#include "tests/benchmarks/goals.h"
#include "tests/benchmarks/suite.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

Goal agreement(std::string subject, double foundNs, std::string_view reference, double referenceNs, int percent) {
    const double error = (foundNs / referenceNs) - 1;
    return {std::move(subject),
            fmt::format("{} against {} {} ({:+.1f}%)", formatDuration(foundNs), formatDuration(referenceNs), reference,
                        100 * error),
            fmt::format("within {}%", percent), std::abs(100 * error) <= percent};
}

class KeepingReporter final : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            m_timeNs = run.aggregate_name == "median" ? run.GetAdjustedRealTime() : m_timeNs;
        }
    }

    double timeNs() const { return m_timeNs; }

private:
    double m_timeNs = NAN;
};

/// Google Benchmark chooses the number of calls, and gives the median of three means.
double googleBenchmarkNs(Executable& executable, const std::string& name) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered
    benchmark::RegisterBenchmark(name.c_str(),
                                 [&executable](benchmark::State& state) {
                                     while (state.KeepRunning()) {
                                         executable.call();
                                     }
                                 })
        ->UseRealTime()
        ->MinTime(0.001)
        ->Repetitions(3);
    KeepingReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter, "^" + name);
    benchmark::ClearRegisteredBenchmarks();
    return reporter.timeNs();
}

/// The machine's speed changes within a second, so each round is set beside a reference that is taken right after it.
Goal agreeWithGoogleBenchmark(std::string_view name, std::int64_t n, Strategy strategy) {
    const Workload workload = suiteWorkload(name);
    LocalWorker worker(workload);
    std::vector<RoundResult> rounds;
    std::vector<std::pair<double, double>> pairsNs;
    for (double spentNs = 0; pairsNs.size() < 11 || spentNs < 2e9;) {
        spentNs += elapsedNs([&] {
            addRound(worker, {.params = paramsAt(workload, n), .strategy = strategy}, rounds);
            const host::ThreadLimit oneThread(1);
            Executable executable = executableAt(workload, n, strategy);
            executable.call();
            const double referenceNs = googleBenchmarkNs(executable, "call");
            pairsNs.emplace_back(summarisePoint({}, std::span(rounds).last(1)).timeNs.value_or(Estimate{}).value,
                                 referenceNs);
        });
    }
    std::ranges::sort(pairsNs, {}, [](const auto& pair) { return pair.first / pair.second; });
    const auto [ownNs, referenceNs] = pairsNs[pairsNs.size() / 2];
    return agreement(fmt::format("median_ns of {}, n = {}, {}", name, n, strategyName(strategy)), ownNs,
                     "from Google Benchmark", referenceNs, 5);
}

struct Profile {
    Point point;
    std::vector<OpRecord> ops;
};

Profile profile(const Workload& workload, std::int64_t n, Strategy strategy, int threads) {
    LocalWorker worker(workload);
    std::vector<RoundResult> rounds;
    for (int round = 0; round < 9; ++round) {
        addRound(worker, {.params = paramsAt(workload, n), .strategy = strategy, .threads = threads}, rounds);
    }
    Profile result{summarisePoint({.strategy = std::string(strategyName(strategy)), .threads = threads}, rounds)};
    result.ops = summariseOps(result.point, rounds);
    return result;
}

Goal recoverSpin(int us, int threads) {
    // In short calls, so that most escape the timer's interrupt, which does lengthen a spin.
    const std::int64_t rows = std::max(4, 200 / us);
    const Profile found =
        profile(mappedFormula(fmt::format("spin(row, us={})", us), threads), rows, Strategy::Graph, threads);
    const auto spin = std::ranges::find(found.ops, "spin", &OpRecord::op);
    Goal goal = agreement(fmt::format("The time of a spin on {} thread(s)", threads),
                          spin->totalNs.value_or(NAN) / static_cast<double>(spin->calls), "planted", us * 1e3, 5);
    if (threads == 1) { // That a spin lasts as long as it says does not rest on the tracer.
        const double untracedNs = found.point.timeNs.value_or(Estimate{}).value / static_cast<double>(rows);
        goal.figure += fmt::format("; {} for each row of an untraced call", formatDuration(untracedNs));
    }
    return goal;
}

/// The ops' own rows are added up as they were measured. Where those miss, the view has to account for the call.
Goal addUpParts(std::string_view name, std::int64_t n) {
    Goal goal{fmt::format("The parts of {}, n = {}, over the untraced time", name, n), "",
              "within 10%, or else the rest is shown as unattributed", true};
    for (const Strategy strategy :
         {Strategy::Eager, Strategy::Retrace, Strategy::Graph, Strategy::Vectorized, Strategy::Fused}) {
        const auto [point, ops] = profile(suiteWorkload(name), n, strategy, 1);
        const TimeStack stack = stackOf(point, ops);
        const double wholeNs = stack.callNs.value_or(NAN);
        goal.figure +=
            fmt::format("{}{} {:.0f}%", goal.figure.empty() ? "" : ", ", point.strategy, 100 * tracedNs(ops) / wholeNs);
        if (std::abs(tracedNs(ops) / wholeNs - 1) > 0.1) {
            const bool showsRest = tracedNs(ops) < wholeNs && stack.parts.back().kind == kUnattributed;
            goal.figure +=
                fmt::format(" ({:.0f}% unattributed)", showsRest ? 100 * stack.parts.back().ns / wholeNs : 0);
            goal.isMet = goal.isMet && showsRest;
        }
    }
    return goal;
}

double clockReadNs() {
    constexpr int kReads = 10'000;
    return elapsedNs([] {
               for (int read = 0; read < kReads; ++read) {
                   benchmark::DoNotOptimize(readTicks());
               }
           }) /
           kReads;
}

/// What tracing adds to a whole call, so with all that it does to caches and pipelines.
Goal priceTracing(std::string_view name, std::int64_t n, std::size_t eventCap) {
    const host::ThreadLimit oneThread(1);
    Executable executable = executableAt(suiteWorkload(name), n, Strategy::Graph);
    const auto ops = static_cast<double>(executable.traceCall().kernels);
    const std::vector<double> ns = race({[&] { return elapsedNs([&] { executable.call(); }); },
                                         [&] { return executable.traceCall(eventCap).wallNs; }, clockReadNs},
                                        201);
    const double costNs = (ns[1] - ns[0]) / ops;
    return {fmt::format("Tracing {}{}, per op", name, eventCap > 0 ? " with a timeline" : ""),
            fmt::format("{:.1f} ns, where a clock read takes {:.1f} ns", costNs, ns[2]), "two clock reads and 10 ns",
            costNs <= (2 * ns[2]) + 10};
}

} // namespace

std::vector<Goal> measureAgreement() {
    using enum Strategy;
    return {
        agreeWithGoogleBenchmark("calls", 1, Graph),        agreeWithGoogleBenchmark("affine", 8, Graph),
        agreeWithGoogleBenchmark("normalize", 128, Fused),  agreeWithGoogleBenchmark("normalize", 1024, Vectorized),
        agreeWithGoogleBenchmark("normalize", 2048, Graph), agreeWithGoogleBenchmark("while16", 40'000, Graph),
        agreeWithGoogleBenchmark("affine", 65536, Eager),   agreeWithGoogleBenchmark("stream-map", 5'000'000, Graph)};
}

std::vector<Goal> measurePlantedSpins() {
    std::vector<Goal> goals;
    for (const int threads : {1, 2}) {
        for (const int us : {1, 10, 100, 1000}) {
            goals.push_back(recoverSpin(us, threads));
        }
    }
    return goals;
}

std::vector<Goal> measureSumsOfParts() {
    return {addUpParts("affine", 1024),    addUpParts("normalize", 1024), addUpParts("softmax", 1024),
            addUpParts("recurrent", 1000), addUpParts("while16", 2000),   addUpParts("stream-map", 2000),
            addUpParts("sweep", 12),       addUpParts("calls", 100'000),  addUpParts("matmul", 256)};
}

std::vector<Goal> measureTracingCost() {
    return {priceTracing("normalize", 1024, 0), priceTracing("while16", 1000, 0),
            priceTracing("normalize", 1024, 10'000)};
}

} // namespace opscope
