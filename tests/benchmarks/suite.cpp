#include "tests/benchmarks/suite.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/measure/statistics.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace opscope {
namespace {

/// Generated code then takes n as an argument, as it does in a user's sweep.
Workload sweepingN(Workload workload) {
    workload.sweep = {parseSweepAxis(workload.params, "n=1,2")};
    return workload;
}

} // namespace

std::filesystem::path benchmarkFolder() {
    return OPSCOPE_BENCHMARK_FOLDER;
}

Workload suiteWorkload(std::string_view name) {
    const std::string file = fmt::format("{}.json", name);
    const char* other = std::getenv("OPSCOPE_BENCHMARKS");
    const bool isReplaced = other != nullptr && std::filesystem::exists(std::filesystem::path(other) / file);
    return sweepingN(loadWorkload((isReplaced ? other : benchmarkFolder() / "workloads") / file));
}

Workload mappedFormula(std::string_view formula, int parallel) {
    return sweepingN(parseWorkload(fmt::format(
        R"({{"format": 1, "params": {{"n": 1}}, "outputs": ["y"], "nodes": [
            {{"id": "x", "op": "uniform", "shape": ["n", 16]}},
            {{"id": "y", "op": "map", "inputs": ["x"], "parallel": {}, "body": {{"args": ["row"], "outputs": ["z"],
              "nodes": [{{"id": "z", "op": "expr", "text": "{}"}}]}}}}]}})",
        parallel, formula)));
}

Params paramsAt(const Workload& workload, std::int64_t n) {
    Workload atOnePoint = workload;
    applySetting(atOnePoint, fmt::format("n={}", n));
    return atOnePoint.params;
}

Executable executableAt(const Workload& workload, std::int64_t n, Strategy strategy) {
    const std::shared_ptr<const Program> program = lower(workload, paramsAt(workload, n));
    return {program, makeInputs(*program), {.strategy = strategy}};
}

void addRound(LocalWorker& worker, RoundRequest request, std::vector<RoundResult>& rounds) {
    request.budgetNs = 120e9;
    request.checksOutputs = rounds.empty();
    if (!rounds.empty()) {
        request.overheadMethod = rounds.front().timings.overheadMethod;
    }
    RoundResult round = worker.measure(request, request.budgetNs);
    if (round.status != PointStatus::Ok) {
        throw Unavailable(round.reason);
    }
    rounds.push_back(std::move(round));
}

double callNs(const RoundResult& round) {
    return median(round.timings.calls.timesNs);
}

std::vector<double> race(const std::vector<Contestant>& contestants, int rounds) {
    std::vector<std::vector<double>> figures(contestants.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < contestants.size(); ++index) {
            figures[index].push_back(contestants[index]());
        }
    }
    std::vector<double> medians(figures.size());
    std::ranges::transform(figures, medians.begin(), median);
    return medians;
}

double elapsedNs(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

} // namespace opscope
