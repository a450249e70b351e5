#include "engine/check/lower.h"
#include "engine/edit/captions.h"
#include "engine/measure/units.h"
#include "engine/workload/workload_file.h"
#include "kernels/host/threads.h"
#include "tests/benchmarks/goals.h"
#include "tests/benchmarks/suite.h"

#include <fmt/format.h>

#include <array>

namespace opscope {
namespace {

constexpr std::array kStrategies{Strategy::Eager, Strategy::Retrace, Strategy::Graph, Strategy::Vectorized,
                                 Strategy::Fused};
/// Ten times the data may fall out of a cache. A cost that grows with the square would show as 100.
constexpr double kMostGrowth = 20;

/// `timeAt` gives the contestant for the smaller size, or for the larger.
Goal growth(std::string subject, std::span<const Strategy> strategies,
            const std::function<Contestant(Strategy, bool isLarger)>& timeAt) {
    Goal goal{std::move(subject), "", fmt::format("about 10, and at most {}", kMostGrowth), true};
    for (const Strategy strategy : strategies) {
        const std::vector<double> ns = race({timeAt(strategy, false), timeAt(strategy, true)}, 3);
        goal.figure += fmt::format("{}{} {:.1f} ({})", goal.figure.empty() ? "" : ", ", strategyName(strategy),
                                   ns[1] / ns[0], formatDuration(ns[1]));
        goal.isMet = goal.isMet && ns[1] / ns[0] <= kMostGrowth;
    }
    return goal;
}

/// On one thread, or the larger call would gain by being the first to repay more.
Goal growthOfCalls(std::string_view name, std::int64_t n, std::int64_t largerN,
                   std::span<const Strategy> strategies = kStrategies) {
    const Workload workload = suiteWorkload(name);
    return growth(fmt::format("{}, n = {} over n = {}", name, largerN, n), strategies,
                  [&](Strategy strategy, bool isLarger) {
                      const RoundRequest request{.params = paramsAt(workload, isLarger ? largerN : n),
                                                 .strategy = strategy,
                                                 .overheadMethod = OverheadMethod::None};
                      return [request, worker = std::make_shared<LocalWorker>(workload),
                              rounds = std::vector<RoundResult>()]() mutable {
                          addRound(*worker, request, rounds);
                          return callNs(rounds.back());
                      };
                  });
}

/// Node `at` of a chain, which reads the one before it, and for the first time the input.
using NodeText = std::string (*)(int at);

std::string formulaNode(int at) {
    return fmt::format(R"({{"id": "v{}", "op": "expr", "text": "v{} * 0.5 + x"}})", at, at - 1);
}

std::string mapNode(int at) {
    return fmt::format(
        R"json({{"id": "v{}", "op": "map", "inputs": ["v{}"], "body": {{"args": ["row"], "outputs": ["z"],
        "nodes": [{{"id": "z", "op": "expr", "text": "row - mean(row)"}}]}}}})json",
        at, at - 1);
}

std::string streamNode(int at) {
    return at % 2 == 1 ? fmt::format(R"({{"id": "v{}", "op": "data.slices", "inputs": ["v{}"]}})", at, at - 1)
                       : fmt::format(R"({{"id": "v{}", "op": "data.collect", "inputs": ["v{}"]}})", at, at - 1);
}

/// From the file's text to the first result. Under fused, the compiled kernels are then in the cache.
Goal growthOfPlanning(std::string_view what, NodeText nodeText) {
    return growth(
        fmt::format("Planning 10,000 {} over 1,000", what), kStrategies, [&](Strategy strategy, bool isLarger) {
            const int count = isLarger ? 10'000 : 1000;
            std::string nodes =
                R"({"id": "x", "op": "uniform", "shape": [4, 16]}, {"id": "v0", "op": "abs", "inputs": ["x"]})";
            for (int at = 1; at <= count; ++at) {
                nodes += ", " + nodeText(at);
            }
            return
                [strategy, text = fmt::format(R"({{"format": 1, "nodes": [{}], "outputs": ["v{}"]}})", nodes, count)] {
                    return elapsedNs([&] {
                        const std::shared_ptr<const Program> program = lower(parseWorkload(text), {});
                        Executable(program, makeInputs(*program), {.strategy = strategy}).call();
                    });
                };
        });
}

} // namespace

std::vector<Goal> measureGrowthOfCalls() {
    constexpr std::int64_t kMillion = std::int64_t{1} << 20;
    const std::span batched = std::span(kStrategies).last(2);
    return {growthOfCalls("affine", 1024, 10240), growthOfCalls("affine", kMillion, 10 * kMillion, batched),
            growthOfCalls("normalize", 1024, 10240), growthOfCalls("normalize", kMillion, 10 * kMillion, batched),
            growthOfCalls("softmax", 1024, 10240), growthOfCalls("distances", 32, 320),
            growthOfCalls("recurrent", 1000, 10000), growthOfCalls("while16", 20000, 200000),
            growthOfCalls("stream-map", 20000, 200000), growthOfCalls("stream-flat-map", 20000, 200000),
            // Their work grows with the cube of n.
            growthOfCalls("sweep", 50, 108, std::span(kStrategies).subspan(2)),
            growthOfCalls("matmul", 475, 1024, std::span(kStrategies).subspan(2, 1)),
            growthOfCalls("calls", 1000, 10000), growthOfCalls("update", 200, 2000),
            growthOfCalls("update", 10000, 100000)};
}

std::vector<Goal> measureGrowthOfPlanning() {
    return {growthOfPlanning("formulas", formulaNode), growthOfPlanning("maps", mapNode),
            growthOfPlanning("stream nodes", streamNode)};
}

} // namespace opscope
