#include "engine/measure/session_plan.h"
#include "engine/sweeps/sweep_worker.h"
#include "tests/benchmarks/goals.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <set>

namespace opscope {
namespace {

struct GoalGroup {
    std::string_view name;
    std::vector<Goal> (*measure)();
    /// Names this row alone.
    std::string_view part;
};

/// Rows may share a name.
constexpr auto kGroups = std::to_array<GoalGroup>({
    {"peers", describePeers},
    {"peers", raceAffine, "affine"},
    {"peers", raceNormalize, "normalize"},
    {"peers", raceWhile, "while16"},
    {"peers", raceStreamMap, "stream-map"},
    {"peers", raceStreamFlatMap, "stream-flat-map"},
    {"peers", raceSweep, "sweep"},
    {"peers", raceCalls, "calls"},
    {"peers", raceMatMul, "matmul"},
    {"peers", raceSoftmax, "softmax"},
    {"peers", raceDistances, "distances"},
    {"peers", raceRecurrent, "recurrent"},
    {"growth", measureGrowthOfCalls, "sizes"},
    {"growth", measureGrowthOfPlanning, "planning"},
    {"accuracy", measureAgreement, "agreement"},
    {"accuracy", measurePlantedSpins, "spins"},
    {"accuracy", measureSpin, "overhead"},
    {"accuracy", measurePlantedDelay, "overhead"},
    {"accuracy", measureSumsOfParts, "parts"},
    {"accuracy", measureTracingCost, "tracing"},
    {"strategies", measureStrategyOrder},
    {"streams", measureStreams},
    {"examples", measureExamples},
    {"verdicts", measureVerdicts},
    {"store", measureKills},
    {"store", measureManySessions},
    {"store", measureLongRuns},
});

/// Of the groups with these names, or of all if there is no name. Gives the exit status.
int printGoals(const std::vector<std::string_view>& names) {
    std::set<std::string_view> known;
    for (const GoalGroup& group : kGroups) {
        known.insert({group.name, group.part.empty() ? group.name : group.part});
    }
    for (const std::string_view name : names) {
        if (!known.contains(name)) {
            fmt::print(stderr, "opscope-bench: there is no group '{}'; the groups are {}\n", name,
                       fmt::join(known, ", "));
            return 2;
        }
    }
    fmt::print("{}\n\n", toJson(describeMachine()));
    bool areAllMet = true;
    for (const GoalGroup& group : kGroups) {
        if (names.empty() || std::ranges::count(names, group.name) + std::ranges::count(names, group.part) > 0) {
            areAllMet = reportGoals({group.measure}) && areAllMet;
        }
    }
    fmt::print("\n--benchmark_filter=all runs the benchmarks of single kernels instead.\n");
    return areAllMet ? 0 : 1;
}

} // namespace
} // namespace opscope

/// Measures the goals, or the groups of them that are named, and fails if one is missed. Flags are Google Benchmark's.
int main(int argc, char** argv) {
    opscope::serveIfSweepWorker(argc, argv);
    try {
        if (argc == 1 || argv[1][0] != '-') {
            return opscope::printGoals({argv + 1, argv + argc});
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
