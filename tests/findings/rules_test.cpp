// Each rule on made-up times, so that the machine's speed decides nothing.

#include "engine/check/lower.h"
#include "engine/findings/explain.h"
#include "engine/findings/trial.h"
#include "engine/findings/warnings.h"
#include "engine/workload/workload_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace opscope {
namespace {

using testing::HasSubstr;

const std::string kRows = R"({"id": "x", "op": "uniform", "shape": [4096, 16]})";
const std::string kMap = kRows + R"(, {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["r"],
    "nodes": [{"id": "z", "op": "neg", "inputs": ["r"]}], "outputs": ["z"]}})";
const std::string kLoop = kRows + R"j(, {"id": "y", "op": "while", "inputs": ["x"], "test": "max(v) > 0.1", "body": {
    "args": ["v"], "nodes": [{"id": "z", "op": "expr", "text": "v / 2"}], "outputs": ["z"]}})j";

std::string hostCall(bool isLocked) {
    return fmt::format(R"({{"id": "h", "op": "host_call", "lock": {}, "inputs": ["r"], "body": {{"args": ["v"],
        "nodes": [{{"id": "s", "op": "sleep", "us": 1, "inputs": ["v"]}}], "outputs": ["s"]}}}})",
                       isLocked);
}

std::string stream(const std::string& attributes, bool isLocked = false) {
    return R"({"id": "a", "op": "data.range", "inputs": [100]}, {"id": "y", "op": "data.collect", "inputs": ["m"]},
        {"id": "m", "op": "data.map", "inputs": ["a"], )" +
           attributes + R"("body": {"args": ["r"], "outputs": ["h"],
         "nodes": [)" +
           hostCall(isLocked) + "]}}";
}

Workload workloadOf(const std::string& nodes) {
    return parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [)" + nodes + "]}");
}

/// A call takes 1 ms, and times are in hundredths of that.
class Rules : public testing::Test {
protected:
    static constexpr double kPercentNs = 1e4;

    void start(const std::string& nodes, const std::string& strategy = "graph", const std::string& device = "cpu") {
        session = {.workload = workloadOf(nodes)};
        session.points.reserve(8);
        ops.clear();
        pipeline = {.wallNs = 100 * kPercentNs};
        addPoint(strategy, 100).device = device;
    }

    Point& addPoint(const std::string& strategy, double percent) {
        const double ns = percent * kPercentNs;
        return session.points.emplace_back(Point{.id = static_cast<PointId>(session.points.size() + 1),
                                                 .strategy = strategy,
                                                 .device = "cpu",
                                                 .threads = 4,
                                                 .data = "resident",
                                                 .timeNs = Estimate{ns, ns * 0.98, ns * 1.02},
                                                 .rounds = 6,
                                                 .setupNs = 1e5});
    }

    Point& point() { return session.points.front(); }

    OpRecord& row(const std::string& node, const std::string& op, const std::string& kind, double percent,
                  std::int64_t calls = 100) {
        return ops.emplace_back(
            OpRecord{node, op, kind, point().device, point().device, "", calls, percent * kPercentNs});
    }

    /// A map with `workers` between a source and a sink. Its times are for each worker.
    void stages(int workers, double own, double blocked, double sinkStarved, std::int64_t elements = 100) {
        pipeline.profile.stages = {{.node = "y",
                                    .op = "data.collect",
                                    .elements = elements,
                                    .ownNs = 1,
                                    .starvedNs = sinkStarved * kPercentNs},
                                   {.node = "m",
                                    .op = "data.map",
                                    .consumer = 0,
                                    .workers = workers,
                                    .elements = elements,
                                    .ownNs = workers * own * kPercentNs,
                                    .blockedNs = workers * blocked * kPercentNs},
                                   {.node = "a", .op = "data.range", .consumer = 1, .elements = elements, .ownNs = 1}};
    }

    /// "sync y 60: Run it as fused; ...". Each remedy has to leave a workload that checks.
    std::string found(const ExplainOptions& options = {}) {
        std::vector<std::string> all;
        for (const Finding& finding : explainPoint(session, point(), ops, pipeline, options)) {
            all.push_back(fmt::format("{} {} {:.0f}", causeName(finding.cause), finding.node, 100 * finding.share));
            if (finding.remedy) {
                all.back() += ": " + finding.remedy->text;
                Workload changed = session.workload;
                applyEdits(*finding.remedy, changed);
                EXPECT_NO_THROW(lower(changed, {}));
                EXPECT_EQ(changed == session.workload, finding.remedy->edits.empty());
            }
        }
        return fmt::to_string(fmt::join(all, "; "));
    }

    Session session;
    std::vector<OpRecord> ops;
    PipelineRecord pipeline;
};

TEST_F(Rules, Dispatch) {
    start(kMap);
    row("y/z", "neg", "kernel", 97);
    row("", "dispatch", "dispatch", 3);
    EXPECT_EQ(found(), "");
    ops[0].totalNs = 20 * kPercentNs;
    ops[1].totalNs = 80 * kPercentNs;
    EXPECT_EQ(found(), "dispatch y 80: Run it as vectorized");
    addPoint("vectorized", 99);
    EXPECT_EQ(found(), "dispatch y 80") << "it has been tried, and did not help";
    session.points.back().status = PointStatus::Skipped;
    EXPECT_EQ(found(), "dispatch y 80") << "it has been tried, and did not run";
    addPoint("fused", 10);
    EXPECT_EQ(found(), "dispatch y 80: Run it as fused");
}

TEST_F(Rules, GraphBuilding) {
    start(kMap, "retrace");
    row("y/z", "neg", "kernel", 30);
    row("", "build_graph", "graph_building", 1);
    EXPECT_EQ(found(), "");
    ops[1].totalNs = 70 * kPercentNs;
    EXPECT_EQ(found(), "graph_building y 70: Run it as graph");
}

TEST_F(Rules, CompilingDependsOnTheNumberOfCalls) {
    start(kMap, "fused");
    row("y/z", "neg", "kernel", 100);
    point().compiledKernels = 1;
    point().setupNs = 100e6;
    addPoint("vectorized", 200);
    EXPECT_EQ(found(), "");
    EXPECT_EQ(found({25}), "compile y 80: Run it as vectorized");
    session.points[1].timeNs = {1.05e6, 1.04e6, 1.06e6};
    EXPECT_EQ(found(), "compile y 0: Run it as vectorized");
    EXPECT_EQ(found({1e6}), "");
}

TEST_F(Rules, LaunchesAndTooSmallForADevice) {
    start(kMap, "graph", "cuda:0");
    row("y/z", "neg", "kernel", 30);
    row("y/z", "neg", "launch", 60);
    row("", "sync", "sync", 10, 1);
    point().counts.launches = 100;
    EXPECT_EQ(found(), "launch y/z 60: Run it as fused");
    point().counts.launches = 1;
    EXPECT_EQ(found(), "too_small y/z 70: Run it on the processor");
    addPoint("graph", 500);
    EXPECT_EQ(found(), "too_small y/z 70") << "the processor is slower still";
    ops[0].totalNs = 98 * kPercentNs;
    ops[1].exposedNs = ops[2].exposedNs = kPercentNs;
    EXPECT_EQ(found(), "") << "the device is busy while the host launches and waits";
}

TEST_F(Rules, AHostDrivenLoopOwnsItsLaunches) {
    start(kLoop, "graph", "cuda:0");
    point().counts.launches = 100;
    row("y/z", "div", "kernel", 10);
    row("y/z", "div", "launch", 50);
    row("y", "sync", "sync", 1, 1);
    EXPECT_EQ(found(), "launch y/z 50: Run it as fused");
    ops[2] = row("y", "download", "transfer", 5);
    ops.back() = {"y", "sync", "sync", "cuda:0", "cuda:0", "", 100, 35 * kPercentNs};
    EXPECT_EQ(found(), "sync y 90: Run it as fused");
    point().strategy = "fused";
    EXPECT_EQ(found(), "sync y 90: Set unroll to 8 on y");
}

TEST_F(Rules, Transfers) {
    start(kMap, "fused", "cuda:0");
    point().data = "host";
    row("y/z", "neg", "kernel", 40);
    row("y/z", "upload", "transfer", 60, 1);
    EXPECT_EQ(found(), "transfer y/z 60: Keep the inputs and outputs on the device");
    ops[1].exposedNs = 0;
    EXPECT_EQ(found(), "");
}

TEST_F(Rules, AHostCallOwnsItsCopiesAndWaits) {
    const std::string nodes = kRows +
                              R"(, {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["r"], "outputs": ["h"],
                                           "nodes": [)" +
                              hostCall(true) + "]}}";
    start(nodes);
    row("y/h", "host_call", "host_call", 1);
    row("y/h/s", "sort", "kernel", 20);
    EXPECT_EQ(found(), "") << "on the host, its work is work";
    row("y/h", "sync", "sync", 50);
    row("y", "upload", "transfer", 9).source = "y/h";
    EXPECT_THAT(found(), testing::MatchesRegex("host_call y/h 80: Make y/h a plain call[^;]*"));
    row("y/z", "neg", "launch", 15);
    EXPECT_THAT(found(), testing::MatchesRegex("host_call y/h 95: Make y/h a plain call[^;]*"));
}

TEST_F(Rules, AFallbackToTheHost) {
    start(kMap, "graph", "opencl:0");
    OpRecord& op = row("y/z", "neg", "kernel", 30);
    op.device = "cpu";
    op.reason = "a loop counter or shape value is kept on the host";
    EXPECT_EQ(found(), "");
    ops[0].reason = "opencl:0 has no float64";
    row("y/z", "sync", "sync", 50);
    EXPECT_EQ(found(), "placement y/z 80: Run it on the processor");
}

TEST_F(Rules, AMapThatStayedALoop) {
    start(kMap, "fused");
    row("y", "map", "dispatch", 0, 1).totalNs.reset();
    row("y/z", "neg", "kernel", 10, 300);
    row("w", "neg", "kernel", 10, 100);
    row("", "dispatch", "dispatch", 80);
    EXPECT_EQ(found(), "dispatch y 80");
    ops[0].reason = "not vectorized, so it stays a loop: its input may be ragged";
    EXPECT_EQ(found(), "vectorize_fallback y 60; dispatch y 20");
}

TEST_F(Rules, Memory) {
    start(kMap, "vectorized");
    row("y/z", "neg", "kernel", 100);
    addPoint("graph", 40);
    point().peakBytes = 1 << 20;
    EXPECT_EQ(found(), "");
    point().peakBytes = 256 << 20;
    EXPECT_EQ(found(), "memory y 60: Set chunk to 64 on y");
    point() = {.id = point().id,
               .strategy = "vectorized",
               .device = "cpu",
               .threads = 4,
               .data = "resident",
               .status = PointStatus::Skipped,
               .reason = "it needs at least 9 MiB, past the memory cap of 1 MiB"};
    session.settings = {{"memory_cap_bytes", std::int64_t{(512 + 16) << 10}}};
    EXPECT_EQ(found(), "memory y 0: Set chunk to 64 on y") << "4 KiB, at 64 bytes a slice";
    EXPECT_EQ(pointsToExplain(session).size(), 2);
}

TEST_F(Rules, TooSmallForThreads) {
    start(stream(R"("parallel": 4, )"));
    stages(4, 1, 0, 90);
    row("m", "wait", "queue_wait", 90);
    EXPECT_EQ(found(), "too_small m 90: Set parallel to 1 on m");
    stages(4, 1, 0, 90, 2);
    EXPECT_EQ(found(), "");

    start(kMap);
    row("y/z", "neg", "kernel", 100);
    addPoint("graph", 90).threads = 2;
    EXPECT_EQ(found(), "");
    addPoint("graph", 25).threads = 1;
    EXPECT_EQ(found(), "too_small y/z 75: Run it on 1 thread");
}

TEST_F(Rules, ASlowStage) {
    start(stream(""));
    stages(1, 90, 0, 95);
    row("m/h/s", "sleep", "sleep", 85);
    EXPECT_EQ(found(), "bottleneck m 90: Set parallel to 4 on m");
    stages(4, 90, 0, 95);
    ops[0] = {"m/h/s", "spin", "kernel", "cpu", "cpu", "", 100, 350 * kPercentNs};
    EXPECT_EQ(found(), "") << "it has all the cores, so its work bounds it";
}

TEST_F(Rules, ALockMattersOnlyAmongThreads) {
    for (const bool isLocked : {false, true}) {
        start(stream(R"("parallel": 4, )", isLocked));
        stages(4, 95, 0, 99);
        row("m/h/s", "sleep", "sleep", 96);
        EXPECT_EQ(found().starts_with("lock m/h 72: Take the lock off m/h"), isLocked) << found();
    }
    start(stream("", true));
    stages(1, 96, 0, 99);
    row("m/h/s", "sleep", "sleep", 96);
    EXPECT_EQ(found(), "bottleneck m 96: Set parallel to 4 on m");
}

TEST_F(Rules, AnOrderedStageWaitsOnStragglers) {
    start(stream(R"("parallel": 4, )"));
    stages(4, 40, 60, 100);
    EXPECT_EQ(found(), "ordering m 60: Set ordered to false on m");
    stages(4, 40, 60, 5);
    EXPECT_EQ(found(), "") << "its consumer is the slow one";
    start(stream(R"("parallel": 4, "ordered": false, )"));
    stages(4, 40, 60, 100);
    EXPECT_EQ(found(), "");
}

TEST_F(Rules, ExecutorsAndStorage) {
    start(kRows +
          R"(, {"id": "y", "op": "mapspec", "spec": "x[i, :] -> y[i]", "executor": "processes", "storage": "disk",
                        "body": {"outputs": ["x"]}})");
    pipeline.profile.functions = {{"y", "processes", "disk", 2, 4096, 4096, 100 * kPercentNs}};
    row("y", "serialize", "io", 1);
    row("y", "write result", "io", 1);
    EXPECT_EQ(found(), "");
    row("y", "wait for workers", "queue_wait", 59);
    row("y", "read result", "io", 29);
    EXPECT_EQ(found(), "executor y 60: Set chunk to 1024 on y; storage y 30: Set storage to memory on y");
    pipeline.profile.functions[0].tasks = 4;
    EXPECT_THAT(found(), HasSubstr("Set executor to serial on y"));
    row("y/z", "spin", "kernel", 190);
    EXPECT_THAT(found(), testing::Not(HasSubstr("executor"))) << "it waits for workers that work";
}

TEST_F(Rules, Noise) {
    start(kMap);
    EXPECT_EQ(found(), "");
    point().timeNs->high = 2e6;
    EXPECT_EQ(found(), "noise  0");
}

TEST_F(Rules, ATraceHasCausesButNoRemedies) {
    start(kMap, "trace", "cuda:0");
    session.summary.origin = SessionOrigin::Trace;
    point().counts = {.kernels = 100, .launches = 100};
    row("aten::add", "add", "kernel", 10);
    row("aten::add", "cudaLaunchKernel", "launch", 15);
    row("aten::item", "cudaStreamSynchronize", "sync", 25);
    row("aten::to", "Memcpy HtoD", "transfer", 20);
    row("aten::add", "aten::add", "host_op", 30);
    EXPECT_EQ(found(), "dispatch aten::add 30; sync aten::item 25; transfer aten::to 20; launch aten::add 15");
}

TEST_F(Rules, NoTimeIsCountedTwice) {
    const std::vector<std::string> kinds{"kernel",   "dispatch", "allocation", "launch",
                                         "transfer", "sync",     "host_call",  "graph_building"};
    const std::vector<std::string> nodes{"", "y", "y/z"};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test has to repeat
    for (int trial = 0; trial < 300; ++trial) {
        start(kLoop, "vectorized", "cuda:0");
        point().counts.launches = random() % 32;
        for (int left = 100, percent = 0; left > 0; left -= percent) {
            percent = 1 + static_cast<int>(random() % left);
            row(nodes[random() % nodes.size()], "op", kinds[random() % kinds.size()], percent, 1 + (random() % 9))
                .reason = random() % 4 == 0 ? "not vectorized" : "";
        }
        double total = 0;
        for (const Finding& finding : explainPoint(session, point(), ops, pipeline)) {
            total += finding.share;
            EXPECT_THAT(finding.text, testing::Not(testing::ContainsRegex("nan|inf")));
        }
        EXPECT_LE(total, 1.000001) << found();
    }
}

TEST(Warnings, AReshuffledStreamThatIsSplit) {
    const auto warningsWith = [](const std::string& attributes, const std::string& between) {
        return warningsAbout(workloadOf(R"({"id": "a", "op": "data.range", "inputs": [9]},
            {"id": "s", "op": "data.shuffle", "inputs": ["a"], "buffer": 9)" +
                                        attributes + R"(},
            {"id": "b", "inputs": ["s"], )" +
                                        between + R"(},
            {"id": "train", "op": "data.take", "inputs": ["b"], "count": 6}, {"id": "p", "op": "data.collect", "inputs": ["train"]},
            {"id": "test", "op": "data.skip", "inputs": ["b"], "count": 6}, {"id": "q", "op": "data.collect", "inputs": ["test"]},
            {"id": "y", "op": "concat", "inputs": ["p", "q"]})"));
    };
    const std::string prefetch = R"("op": "data.prefetch", "buffer": 1)";
    EXPECT_THAT(warningsWith("", prefetch),
                testing::ElementsAre(testing::Field(&Warning::text, HasSubstr("train and test"))));
    EXPECT_THAT(warningsWith(R"(, "reshuffle": false)", prefetch), testing::IsEmpty());
    EXPECT_THAT(warningsWith("", R"("op": "data.cache")"), testing::IsEmpty());
}

TEST(Trials, SayWhatHappenedEitherWay) {
    const auto outcome = [](double afterNs, Verdict verdict) {
        return trialOutcome({.points = {{.before = {.timeNs = Estimate{1e3}},
                                         .after = {.timeNs = Estimate{afterNs}},
                                         .measuredRatio = afterNs / 1e3,
                                         .verdict = verdict}}});
    };
    EXPECT_EQ(outcome(250, Verdict::Faster), "It helped: 1 µs before, 250 ns after, 4.0 times as fast.");
    EXPECT_EQ(outcome(3e3, Verdict::Slower), "It got worse: 1 µs before, 3 µs after, 3.0 times as long.");
    EXPECT_EQ(outcome(1e3, Verdict::Same), "It made no difference: 1 µs before, 1 µs after.");
}

} // namespace
} // namespace opscope
