#include "engine/analysis/pipeline.h"
#include "engine/check/lower.h"
#include "engine/execute/executable.h"
#include "engine/measure/statistics.h"
#include "engine/workload/workload_file.h"
#include "tests/benchmarks/goals.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace opscope {
namespace {

/// An op and its keys, as JSON.
using Stage = std::string;

constexpr int kSleepUs = 2000;

Stage mapOf(std::string_view nodes, std::string_view parallel = "1") {
    return fmt::format(R"("data.map", "parallel": {}, "body": {{"args": ["x"], "nodes": [{}], "outputs": ["z"]}})",
                       parallel, nodes);
}

std::string formula(std::string_view text) {
    return fmt::format(R"({{"id": "z", "op": "expr", "text": "{}"}})", text);
}

std::string sleepFor(int us) {
    return formula(fmt::format("sleep(x, us={})", us));
}

Stage prefetch() {
    return R"("data.prefetch", "buffer": 4)";
}

/// A range, the stages s1, s2 and so on, and a collect.
Executable prepare(int count, std::vector<Stage> stages, Strategy strategy = Strategy::Graph) {
    stages.emplace_back(R"("data.collect")");
    std::string nodes = fmt::format(R"({{"id": "s0", "op": "data.range", "inputs": [{}]}})", count);
    for (std::size_t at = 0; at < stages.size(); ++at) {
        nodes += fmt::format(R"(, {{"id": "s{}", "inputs": ["s{}"], "op": {}}})", at + 1, at, stages[at]);
    }
    const std::shared_ptr<const Program> program = lower(
        parseWorkload(fmt::format(R"({{"format": 1, "nodes": [{}], "outputs": ["s{}"]}})", nodes, stages.size())), {});
    return {program, makeInputs(*program), {.strategy = strategy}};
}

double timeMs(Executable executable) {
    executable.call();
    std::vector<double> timesMs(5);
    for (double& ms : timesMs) {
        const auto start = std::chrono::steady_clock::now();
        executable.call();
        ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    return median(timesMs);
}

std::string speedUp(double beforeMs, double afterMs) {
    return fmt::format("{:.1f} ms against {:.1f} ms, {:.2f} times as fast", afterMs, beforeMs, beforeMs / afterMs);
}

void addParallelMaps(std::vector<Goal>& goals) {
    constexpr int kCount = 200;
    const double serialMs = timeMs(prepare(kCount, {mapOf(sleepFor(kSleepUs))}));
    for (const auto& [parallel, least] : {std::pair{"8", 6}, {R"("auto")", 4}}) {
        const double ms = timeMs(prepare(kCount, {mapOf(sleepFor(kSleepUs), parallel)}));
        goals.push_back({fmt::format("A map that sleeps 2 ms, at parallel {} against 1", parallel),
                         speedUp(serialMs, ms), fmt::format("at least {}", least), serialMs / ms >= least});
    }
    const std::string locked = fmt::format(R"({{"id": "z", "op": "host_call", "lock": true,
        "body": {{"nodes": [{}], "outputs": ["z"]}}}})",
                                           sleepFor(kSleepUs));
    const double oneMs = timeMs(prepare(kCount, {mapOf(locked)}));
    const double eightMs = timeMs(prepare(kCount, {mapOf(locked, "8")}));
    goals.push_back({"The same in a host call with lock, at 8 against 1", speedUp(oneMs, eightMs), "at most 1.05",
                     oneMs / eightMs <= 1.05});
}

void addPrefetch(std::vector<Goal>& goals) {
    const Stage sleeper = mapOf(sleepFor(kSleepUs));
    const double plainMs = timeMs(prepare(100, {sleeper, sleeper}));
    const double aheadMs = timeMs(prepare(100, {sleeper, prefetch(), sleeper}));
    goals.push_back({"A prefetch between two maps that sleep equally", speedUp(plainMs, aheadMs), "at least 1.8",
                     plainMs / aheadMs >= 1.8});
}

/// The consumer takes element 0 and sleeps, so the later elements are well under way when it stops.
void addStops(std::vector<Goal>& goals) {
    const std::string sleeps =
        fmt::format(R"({}, {{"id": "z", "op": "cond", "inputs": ["isLater"],
        "then": {{"nodes": [{}], "outputs": ["z"]}}, "else": {{"outputs": ["x"]}}}})",
                    R"({"id": "isLater", "op": "gt", "inputs": ["x", 0]})", sleepFor(10'000'000));
    const std::string neverEnds = fmt::format(R"({{"id": "z", "op": "while", "inputs": ["x"], "test": "k > 0",
        "max_steps": 1e18, "body": {{"args": ["k"], "nodes": [{}], "outputs": ["z"]}}}})",
                                              formula("k * k % 1009"));
    const Stage takeOne = R"("data.take", "count": 1)";
    const Stage consumer = mapOf(sleepFor(kSleepUs));
    const double plainMs = timeMs(prepare(100, {takeOne, consumer}));
    for (const auto& [what, nodes] : {std::pair{"sleep 10 s", sleeps}, {"never end", neverEnds}}) {
        for (const Strategy strategy : {Strategy::Graph, Strategy::Fused}) {
            const double ms = timeMs(prepare(100, {mapOf(nodes, "4"), prefetch(), consumer, takeOne}, strategy));
            goals.push_back(
                {fmt::format("Taking one element under {} while those read ahead {}", strategyName(strategy), what),
                 fmt::format("{:.1f} ms against {:.1f} ms with none read ahead", ms, plainMs), "at most 50 ms more",
                 ms - plainMs <= 50});
        }
    }
}

std::string markedBottleneck(const std::vector<Stage>& stages) {
    Executable executable = prepare(96, stages);
    executable.call();
    const CallTrace trace = executable.traceCall();
    const std::vector<StageRow> rows = reportPipeline({}, {trace.pipeline, trace.wallNs - trace.probeNs}).stages;
    const auto marked = std::ranges::find(rows, true, &StageRow::isBottleneck);
    return marked != rows.end() ? marked->stage.node : "none";
}

/// With parallel stages, the others have more work in all, and the planted one has fewer threads for its own.
void addBottlenecks(std::vector<Goal>& goals) {
    constexpr int kMaps = 5;
    for (const bool isParallel : {false, true}) {
        const Stage slow = isParallel ? mapOf(sleepFor(2000), "2") : mapOf(sleepFor(1000));
        const Stage quick = isParallel ? mapOf(sleepFor(3000), "8") : mapOf(sleepFor(300));
        int found = 0;
        for (int planted = 0; planted < kMaps; ++planted) {
            std::vector<Stage> stages(kMaps, quick);
            stages[planted] = slow;
            found += markedBottleneck(stages) == fmt::format("s{}", planted + 1) ? 1 : 0;
        }
        goals.push_back({fmt::format("The bottleneck among five {} maps", isParallel ? "parallel" : "serial"),
                         fmt::format("the planted one is marked in {} of {} positions", found, kMaps), "all",
                         found == kMaps});
    }
}

/// Beside a map over a tensor with the same arithmetic.
void addElementCosts(std::vector<Goal>& goals) {
    constexpr int kCount = 20'000;
    const std::string arithmetic = formula("x * 2 + 1");
    const Stage hundreds = R"("data.flat_map", "body": {"args": ["x"], "outputs": ["inner"], "nodes": [
        {"id": "a", "op": "mul", "inputs": ["x", 100]}, {"id": "b", "op": "add", "inputs": ["a", 100]},
        {"id": "inner", "op": "data.range", "inputs": ["a", "b"]}]})";
    const std::shared_ptr<const Program> loop =
        lower(parseWorkload(fmt::format(
                  R"({{"format": 1, "outputs": ["y"], "nodes": [{{"id": "xs", "op": "arange", "inputs": [{}]}},
            {{"id": "y", "op": "map", "inputs": ["xs"], "body": {{"args": ["x"], "nodes": [{}], "outputs": ["z"]}}}}]}})",
                  kCount, arithmetic)),
              {});
    const double loopMs = timeMs({loop, makeInputs(*loop), {}});
    for (const auto& [subject, ms] :
         {std::pair{"data.map", timeMs(prepare(kCount, {mapOf(arithmetic)}))},
          {"data.flat_map over streams of 100", timeMs(prepare(kCount / 100, {hundreds}))}}) {
        goals.push_back({fmt::format("An element of {}, under graph", subject),
                         fmt::format("{:.0f} ns, {:.1f} times a slice of a map", ms * 1e6 / kCount, ms / loopMs),
                         "at most 5", ms / loopMs <= 5});
    }
}

} // namespace

std::vector<Goal> measureStreams() {
    std::vector<Goal> goals;
    for (const auto add : {addParallelMaps, addPrefetch, addStops, addBottlenecks, addElementCosts}) {
        add(goals);
    }
    return goals;
}

} // namespace opscope
