#include "engine/errors.h"
#include "engine/passes/code_listing.h"
#include "kernels/host/threads.h"
#include "tests/engine/prepared.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

// What each strategy does, as its counts show it. That all give the same results is the property tests' job.
namespace opscope::test {
namespace {

using enum Strategy;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

constexpr std::string_view kNormalize = "(row - mean(row)) / (std(row) + 1e-6)";

std::string countedLoop(int steps, int width, std::string_view step, std::string_view moreKeys = {}) {
    return fmt::format(R"({{"id": "x", "op": "fill", "shape": [{}], "value": 0}},
        {{"id": "l", "op": "while", "inputs": [0, "x"], "test": "i < {}", {} "body": {{"args": ["i", "v"], "nodes": [
            {{"id": "j", "op": "expr", "text": "i + 1"}}, {{"id": "w", "op": "expr", "text": "{}"}}],
            "outputs": ["j", "w"]}}}},
        {{"id": "y", "op": "expr", "text": "l.1"}})",
                       width, steps, moreKeys, step);
}

constexpr std::string_view kHalvings = R"(
    {"id": "x", "op": "const", "value": [1, 8, 2, 64]},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["start"], "nodes": [
        {"id": "l", "op": "while", "inputs": ["start", 0], "test": "v > 1", "body": {"args": ["v", "n"], "nodes": [
            {"id": "half", "op": "expr", "text": "v // 2"}, {"id": "more", "op": "expr", "text": "n + 1"}],
            "outputs": ["half", "more"]}}], "outputs": ["l.1"]}})";

TEST(Strategies, LoopsDispatchEveryOpOfEveryRow) {
    for (const Strategy strategy : {Eager, Retrace, Graph}) {
        const Prepared run(mapOver("[10, 16]", kNormalize), strategy);
        for (const char* op : {"mean", "sub", "std", "add", "div"}) {
            EXPECT_EQ(run.calls("y/z", op), 10) << strategyName(strategy) << ' ' << op;
        }
    }
}

TEST(Strategies, OnlyEagerAllocatesForEachOpAndOnlyRetraceBuildsOnEachCall) {
    for (const Strategy strategy : kHostStrategies) {
        const Prepared run(mapOver("[10, 16]", kNormalize), strategy);
        EXPECT_EQ(run.calls("", "allocate"), strategy == Eager ? 51 : 0);
        EXPECT_EQ(run.calls("", "build_graph"), strategy == Retrace ? 1 : 0);
        EXPECT_EQ(run.calls("y", "unstack"), strategy == Retrace ? 1 : 0);
    }
}

TEST(Strategies, VectorizedRunsEachOpOnceAndFusedRunsOneKernel) {
    EXPECT_EQ(Prepared(mapOver("[1024, 16]", kNormalize), Vectorized).trace().kernels, 5);
    const Prepared fused(mapOver("[1024, 16]", kNormalize), Fused);
    EXPECT_EQ(fused.trace().kernels, 1);
    EXPECT_EQ(fused.calls("y/z", "fused"), 1);
    EXPECT_THAT(fused.reasons("y/z"), HasSubstr("one kernel for mean, sub, std, add, div"));
}

TEST(Strategies, RowReductionsFuseWithoutAMap) {
    constexpr std::string_view kSoftmax = R"j(
        {"id": "x", "op": "uniform", "shape": [3000, 37]},
        {"id": "e", "op": "expr", "text": "exp(x - max(x, axis=1, keepdims=true))"},
        {"id": "y", "op": "expr", "text": "e / sum(e, axis=1, keepdims=true)"})j";
    const Prepared fused(kSoftmax, Fused);
    EXPECT_EQ(fused.trace().kernels, 1);
    EXPECT_THAT(fused.values(), Pointwise(DoubleNear(1e-7), Prepared(kSoftmax, Eager).values()));
}

TEST(Strategies, NestedMapsWithCapturesVectorizeAndFuse) {
    constexpr std::string_view kDistances = R"j(
        {"id": "p", "op": "uniform", "shape": [200, 3]},
        {"id": "y", "op": "map", "inputs": ["p"], "body": {"args": ["a"], "nodes": [
            {"id": "row", "op": "map", "inputs": ["p"], "body": {"args": ["b"], "nodes": [
                {"id": "d", "op": "expr", "text": "sqrt(sum((a - b) ** 2))"}], "outputs": ["d"]}}],
            "outputs": ["row"]}})j";
    EXPECT_EQ(Prepared(kDistances, Vectorized).trace().kernels, 4);
    EXPECT_EQ(Prepared(kDistances, Fused).trace().kernels, 1);
}

TEST(Strategies, ALoopOverSmallTensorsIsOneKernel) {
    const Prepared run(countedLoop(100, 16, "v * 0.5 + 1.0"), Fused);
    EXPECT_EQ(run.trace().kernels, 1);
    EXPECT_EQ(run.calls("l", "fused"), 1);
}

TEST(Strategies, ALoopOverLargeTensorsFusesItsBodyAndSaysWhy) {
    const Prepared run(countedLoop(5, 100000, "v * 0.5 + 1.0"), Fused);
    EXPECT_EQ(run.calls("l/w", "fused"), 5);
    EXPECT_THAT(run.reasons("l"), HasSubstr("more than 16384 elements"));
}

TEST(Strategies, AVectorizedLoopStepsOnlyAsOftenAsItsSlowestSlice) {
    const Prepared run(kHalvings, Vectorized);
    EXPECT_THAT(run.values(), ElementsAre(0, 3, 1, 6));
    EXPECT_EQ(run.calls("y/l/half", "floordiv"), 6);
    EXPECT_EQ(Prepared(kHalvings, Graph).calls("y/l/half", "floordiv"), 10);
    EXPECT_EQ(Prepared(kHalvings, Fused).trace().kernels, 1);
}

TEST(Strategies, AnOpWithoutARuleLoopsAloneAndSaysWhy) {
    const Prepared run(mapOver("[6, 4]", "spin(row * 2.0, us=1) + 1.0"), Vectorized);
    EXPECT_EQ(run.calls("y/z", "mul"), 1);
    EXPECT_EQ(run.calls("y/z", "spin"), 6);
    EXPECT_EQ(run.calls("y/z", "add"), 1);
    EXPECT_THAT(run.reasons("y/z"), HasSubstr("spin takes its time for each slice"));
}

TEST(Strategies, DelaysAreNeverHoistedOutOfAMap) {
    for (const Strategy strategy : kHostStrategies) {
        EXPECT_EQ(Prepared(mapOver("[6, 4]", "row + spin(1.0, us=1)"), strategy).calls("y/z", "spin"), 6);
    }
}

TEST(Strategies, ARaggedMapStaysALoopAndSaysWhy) {
    const Prepared run(mapOver("[6, 4]", "mask(row, row > 0.5)"), Vectorized);
    EXPECT_EQ(run.calls("y/z", "mask"), 6);
    EXPECT_THAT(run.reasons("y"), HasSubstr("in y/z, mask gives each slice a result of its own length"));
}

TEST(Strategies, AHostCallIsClosedToEveryOptimisation) {
    constexpr std::string_view kNodes = R"(
        {"id": "x", "op": "uniform", "shape": [5, 4]},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "nodes": [
            {"id": "h", "op": "host_call", "inputs": ["row"], "body": {"args": ["v"], "nodes": [
                {"id": "z", "op": "expr", "text": "v * 2.0 + 1.0"}], "outputs": ["z"]}}], "outputs": ["h"]}})";
    for (const Strategy strategy : kHostStrategies) {
        const Prepared run(kNodes, strategy);
        EXPECT_EQ(run.calls("y/h", "host_call"), 5);
        EXPECT_EQ(run.calls("y/h/z", "mul"), 5);
        EXPECT_EQ(run.calls("y/h/z", "add"), 5);
    }
}

TEST(Strategies, ChunkBoundsTheSlicesAtOnceAndSoThePeak) {
    const Prepared whole(mapOver("[1000, 64]", "sum(exp(row))"), Vectorized);
    const Prepared chunked(mapOver("[1000, 64]", "sum(exp(row))", R"("chunk": 96)"), Vectorized);
    EXPECT_EQ(chunked.calls("y/z", "exp"), 11);
    EXPECT_EQ(whole.trace().peakBytes, (1000 * 64 * 2 + 1000) * 4);
    EXPECT_EQ(chunked.trace().peakBytes, (1000 * 64 + 96 * 64 + 96 + 1000) * 4);
    EXPECT_THAT(chunked.values(), Pointwise(DoubleNear(1e-3), whole.values()));
}

TEST(Strategies, ParallelSharesTheRowsAmongThreads) {
    const std::string nodes = mapOver("[500, 8]", "row * 2.0", R"("parallel": 3)");
    const std::vector<double> serial = Prepared(mapOver("[500, 8]", "row * 2.0"), Graph).values();
    for (const Strategy strategy : {Eager, Graph}) {
        const host::ThreadLimit limit(3);
        Prepared run(nodes, strategy);
        EXPECT_TRUE(run.trace().isConcurrent);
        EXPECT_EQ(run.calls("y/z", "mul"), 500);
        EXPECT_EQ(run.values(), serial);
        EXPECT_FALSE(run.executable().recordBranches());
    }
    const host::ThreadLimit limit(1);
    const Prepared alone(nodes, Graph);
    EXPECT_FALSE(alone.trace().isConcurrent);
    EXPECT_THAT(alone.reasons("y"), HasSubstr("1 thread"));
}

TEST(Strategies, AMapThatSleepsGetsMoreThreadsThanTheRunHas) {
    const host::ThreadLimit limit(1);
    const Prepared run(mapOver("[16, 2]", "sleep(row, us=10)", R"("parallel": 8)"), Graph);
    EXPECT_TRUE(run.trace().isConcurrent);
    EXPECT_EQ(run.calls("y/z", "sleep"), 16);
    EXPECT_EQ(run.reasons("y"), "");
    EXPECT_EQ(run.values(), Prepared(mapOver("[16, 2]", "row"), Graph).values());
}

TEST(Strategies, RetraceIsNotMeasuredAsALoop) {
    const Workload workload = workloadOf(mapOver("[3000000]", "row"));
    EXPECT_THAT(Prepared(workload, {.strategy = Retrace}).reasons("y"), HasSubstr("not unrolled"));
    EXPECT_THROW(Prepared(workload, {.strategy = Retrace, .isMeasured = true}), Unavailable);
}

TEST(Strategies, FusedDoesNotWalkAHugeEmptyTensor) {
    const Prepared run(R"j({"id": "x", "op": "uniform", "shape": [1e12, 0]},
                           {"id": "y", "op": "expr", "text": "sum(x + 1.0)"})j",
                       Fused);
    EXPECT_THAT(run.values(), ElementsAre(0));
}

TEST(Strategies, UnrollLeavesOutTestsButNoSteps) {
    const Prepared run(countedLoop(22, 2, "v + 1.0", R"("unroll": 4,)"), Graph);
    EXPECT_THAT(run.values(), ElementsAre(22, 22));
    EXPECT_EQ(run.calls("l/w", "add"), 22);
    EXPECT_EQ(run.calls("l", "lt"), 6 + 3);
    EXPECT_EQ(Prepared(countedLoop(22, 2, "v + 1.0"), Graph).calls("l", "lt"), 23);
}

TEST(Strategies, UnrolledStepsOverLargeTensorsFuseIntoOnePass) {
    EXPECT_EQ(Prepared(countedLoop(8, 100000, "v * 0.5 + 1.0", R"("unroll": 4,)"), Fused).calls("l/w", "fused"), 2);
}

TEST(Strategies, UnrollStillStopsAtMaxSteps) {
    for (const Strategy strategy : kHostStrategies) {
        EXPECT_NO_THROW(Prepared(countedLoop(9, 2, "v", R"("unroll": 4, "max_steps": 9,)"), strategy));
        EXPECT_THROW(Prepared(countedLoop(9, 2, "v", R"("unroll": 4, "max_steps": 8,)"), strategy), RunError);
    }
}

TEST(Strategies, UpdateInALoopWorksInPlace) {
    constexpr std::int64_t kBytes = 10000 * 4;
    const std::string nodes = countedLoop(50, 10000, "update(v, i, v[i - 1] + 1.0)");
    const Prepared graph(nodes, Graph);
    EXPECT_EQ(graph.values()[49], 50);
    // The input, and the one copy that the first step makes of it.
    EXPECT_LT(graph.trace().peakBytes, 2 * kBytes + 100);
    EXPECT_EQ(Prepared(nodes, Fused).values(), graph.values());
}

TEST(Strategies, EveryStrategyUpdatesInPlaceEvenInABranch) {
    constexpr std::int64_t kBytes = std::int64_t{20000} * 4;
    const std::string nodes = R"json({"id": "x", "op": "fill", "shape": [20000], "value": 0},
        {"id": "l", "op": "while", "inputs": [0, "x"], "test": "i < 9", "body": {"args": ["i", "v"], "outputs": ["j", "w"],
         "nodes": [{"id": "j", "op": "expr", "text": "i + 1"}, {"id": "odd", "op": "expr", "text": "i % 2 == 1"},
            {"id": "w", "op": "cond", "inputs": ["odd"], "else": {"nodes": [], "outputs": ["v"]},
             "then": {"nodes": [{"id": "u", "op": "expr", "text": "update(v, i, v[i - 2] + 1.0)"}], "outputs": ["u"]}}]}},
        {"id": "y", "op": "expr", "text": "l.1[:9]"})json";
    for (const Strategy strategy : kHostStrategies) {
        const Prepared run(nodes, strategy);
        EXPECT_THAT(run.values(), ElementsAre(0, 1, 0, 2, 0, 3, 0, 4, 0)) << strategyName(strategy);
        EXPECT_LT(run.trace().peakBytes, 2 * kBytes + 200) << strategyName(strategy);
    }
}

TEST(Strategies, AFusedUpdateCopiesOnlyIfTheOldValuesAreStillRead) {
    // The carried tensor and its spare, which is never used, are the only two that a loop needs to work in place.
    for (const auto& [step, needsThird] : {std::pair{"update(v, i, v[i - 1] + 1.0)", false},
                                           {"update(v, i, sum(v * 0.5) + 1.0)", false},
                                           {"v * 2.0 - update(v, i, 1.0)", true},
                                           {"reshape(v, shape=[1000]) - update(v, i, 1.0)", true}}) {
        const std::string nodes = countedLoop(6, 1000, step);
        Prepared fused(nodes, Fused);
        EXPECT_EQ(fused.values(), Prepared(nodes, Graph).values()) << step;
        const std::vector<CodeListing> code = fused.executable().code();
        const std::string& source = std::ranges::find(code, "kernel0", &CodeListing::name)->text;
        EXPECT_EQ(source.find("scratch2") != std::string::npos, needsThird) << step;
    }
}

TEST(Strategies, FusedSumsAreAsAccurateAsPairwise) {
    constexpr std::string_view kNodes = R"j(
        {"id": "x", "op": "fill", "shape": [2, 4000000], "value": 0.1},
        {"id": "y", "op": "expr", "text": "mean(x * 1.0, axis=1)"})j";
    const Prepared run(kNodes, Fused);
    EXPECT_EQ(run.trace().kernels, 1);
    EXPECT_NEAR(run.values()[0], 0.1, 1e-7);
    const std::vector<double> plain = Prepared(mapOver("[2, 5000]", "std(row)"), Eager).values();
    EXPECT_THAT(Prepared(mapOver("[2, 5000]", "std(row + 1000.0)"), Fused).values(),
                Pointwise(DoubleNear(1e-4), plain));
}

TEST(Strategies, ReplayOnTheHostRunsAsGraphAndSaysWhy) {
    EXPECT_FALSE(strategyApplies(Replay, "cpu"));
    const Prepared run(mapOver("[2, 2]", "row * 2.0"), Replay);
    EXPECT_EQ(run.calls("y/z", "mul"), 2);
    EXPECT_THAT(run.reasons(""), HasSubstr("cpu has no graphs"));
}

TEST(Strategies, ANodeThatAsksForAMissingDeviceRunsOnTheHostAndSaysWhy) {
    const Prepared run(mapOver("[2, 2]", "row * 2.0", R"("device": "cuda:7")"), Graph);
    const auto row = std::ranges::find(run.trace().ops, "mul", &OpTotal::op);
    ASSERT_NE(row, run.trace().ops.end());
    EXPECT_EQ(row->requestedDevice, "cuda:7");
    EXPECT_EQ(row->device, "cpu");
    EXPECT_EQ(row->reason, "there is no device cuda:7");
}

} // namespace
} // namespace opscope::test
