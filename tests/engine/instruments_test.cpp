#include "engine/errors.h"
#include "engine/execute/tracer.h"
#include "tests/engine/prepared.h"

#include <gmock/gmock.h>

// Tracing, empty kernels and the memory cap.
namespace opscope::test {
namespace {

std::int64_t g_dispatches = 0;

void countDispatch() {
    ++g_dispatches;
}

/// Its path depends on data three ways: a loop's test, a branch, and a size.
constexpr std::string_view kWinding = R"j(
    {"id": "x", "op": "const", "value": [27, 6, 7]},
    {"id": "steps", "op": "map", "inputs": ["x"], "body": {"args": ["start"], "nodes": [
        {"id": "l", "op": "while", "inputs": ["start", 0], "test": "v != 1", "body": {"args": ["v", "n"], "nodes": [
            {"id": "even", "op": "expr", "text": "v % 2 == 0"},
            {"id": "next", "op": "cond", "inputs": ["even"],
             "then": {"nodes": [{"id": "half", "op": "expr", "text": "v // 2"}], "outputs": ["half"]},
             "else": {"nodes": [{"id": "up", "op": "expr", "text": "3 * v + 1"}], "outputs": ["up"]}},
            {"id": "more", "op": "expr", "text": "n + 1"}], "outputs": ["next", "more"]}}], "outputs": ["l.1"]}},
    {"id": "long", "op": "expr", "text": "mask(steps, steps > 10)"},
    {"id": "y", "op": "map", "inputs": ["long"], "body": {"args": ["s"], "nodes": [
        {"id": "z", "op": "expr", "text": "sum(arange(s))"}], "outputs": ["z"]}})j";

TEST(EmptyKernels, DispatchAsManyKernelsAsTheRealCall) {
    for (const Strategy strategy : kHostStrategies) {
        Prepared run(workloadOf(kWinding), {.strategy = strategy, .onDispatch = countDispatch});
        ASSERT_TRUE(run.executable().recordBranches());
        g_dispatches = 0;
        run.executable().callWithEmptyKernels();
        run.executable().callWithEmptyKernels();
        EXPECT_EQ(g_dispatches, 2 * run.trace().kernels) << strategyName(strategy);
        run.executable().call();
        EXPECT_THAT(run.values(), testing::ElementsAre(111 * 110 / 2, 16 * 15 / 2));
    }
}

TEST(Trace, CountsStayExactPastTheEventCap) {
    Prepared run(mapOver("[100, 4]", "row * 2.0 + 1.0"), Strategy::Graph);
    const CallTrace trace = run.executable().traceCall(30);
    EXPECT_EQ(trace.kernels, 200);
    ASSERT_EQ(trace.events.size(), 30);
    EXPECT_EQ(trace.droppedEvents, 170);
    EXPECT_EQ(trace.ops.at(trace.events[0].op).op, "mul");
    EXPECT_EQ(trace.ops.at(trace.events[1].op).op, "add");
}

TEST(Trace, SleepIsNoKernel) {
    const Prepared run(mapOver("[3, 1]", "sleep(row, us=1)"), Strategy::Graph);
    const auto row = std::ranges::find(run.trace().ops, "sleep", &OpTotal::op);
    ASSERT_NE(row, run.trace().ops.end());
    EXPECT_EQ(row->kind, SpanKind::Sleep);
    EXPECT_EQ(row->calls, 3);
    EXPECT_EQ(run.trace().kernels, run.calls("y", "stack"));
}

TEST(Trace, SourcesAreMadeBeforeTheCall) {
    const Prepared run(mapOver("[3, 1]", "row * 2.0"), Strategy::Graph);
    EXPECT_EQ(run.calls("x", "uniform"), 0);
    EXPECT_EQ(run.reasons("x"), "made before the clock starts");
}

TEST(KernelActivity, CountsOverlappingKernelsOnce) {
    KernelActivity activity;
    activity.enter(100);
    activity.enter(150);
    activity.leave(200);
    activity.leave(260);
    activity.enter(300);
    activity.leave(310);
    EXPECT_EQ(activity.busyTicks(), 170);
    EXPECT_EQ(activity.stretches(), 2);
}

TEST(MemoryCap, StopsOnlyTheStrategyThatPassesIt) {
    // Each row's outer product takes 40 kB, and all rows' at once 40 MB.
    const Workload workload = workloadOf(mapOver("[1000, 100]", "sum(reshape(row, shape=[100, 1]) * row)"));
    constexpr std::int64_t kCapBytes = 2'000'000;
    EXPECT_LT(Prepared(workload, {.strategy = Strategy::Graph, .memoryCapBytes = kCapBytes}).trace().peakBytes,
              kCapBytes);
    EXPECT_THROW(Prepared(workload, {.strategy = Strategy::Vectorized, .memoryCapBytes = kCapBytes}), Unavailable);
}

TEST(MemoryCap, ASmallTensorDoesNotHoldALargeBuffer) {
    // At most 16 MiB and 8 MiB are live at once.
    const Workload workload = workloadOf(R"json(
        {"id": "c", "op": "uniform", "shape": [2048, 1]}, {"id": "r", "op": "uniform", "shape": [1, 2048]},
        {"id": "h", "op": "uniform", "shape": [1, 1024]}, {"id": "b", "op": "expr", "text": "(c + sum(c * r)) * h"},
        {"id": "y", "op": "expr", "text": "sum(b + sum((c + sum(b)) * r))"})json");
    EXPECT_LT(Prepared(workload, {.strategy = Strategy::Graph, .memoryCapBytes = 26 << 20}).trace().peakBytes,
              25 << 20);
}

TEST(MemoryCap, CountsTheGraphOfRetrace) {
    const Workload workload = workloadOf(mapOver("[10000]", "row * 2.0"));
    EXPECT_NO_THROW(Prepared(workload, {.strategy = Strategy::Graph, .memoryCapBytes = 1 << 20}));
    EXPECT_THROW(Prepared(workload, {.strategy = Strategy::Retrace, .memoryCapBytes = 1 << 20}), Unavailable);
}

TEST(MemoryCap, RefusesInputsBeforeMakingThem) {
    const Workload workload = workloadOf(mapOver("[1e9, 1000]", "row"));
    EXPECT_THROW(Prepared(workload, {.memoryCapBytes = 1 << 30}), Unavailable);
}

} // namespace
} // namespace opscope::test
