#include "engine/measure/session_plan.h"
#include "engine/sweeps/sweep_worker.h"
#include "tests/benchmarks/goals.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <iostream>

namespace opscope {
namespace {

bool printGoals() {
    fmt::print("{}\n\n", toJson(describeMachine()));
    const bool areAllMet =
        reportGoals({measureStrategyOrder, measureSpin, measurePlantedDelay, measureStreams, measureExamples});
    fmt::print("\n--benchmark_filter=all runs the benchmarks of single kernels instead.\n");
    return areAllMet;
}

} // namespace
} // namespace opscope

/// Without arguments it measures the goals, and fails if one is missed. Arguments are Google Benchmark's.
int main(int argc, char** argv) {
    opscope::serveIfSweepWorker(argc, argv);
    try {
        if (argc == 1) {
            return opscope::printGoals() ? 0 : 1;
        }
        benchmark::Initialize(&argc, argv);
        if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
            return 2;
        }
        benchmark::RunSpecifiedBenchmarks();
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "opscope-bench: " << error.what() << '\n';
        return 1;
    }
}
