#include "engine/streams/parallel_tuner.h"
#include "kernels/host/threads.h"
#include "tests/streams/chain.h"

#include <gmock/gmock.h>

#include <numeric>

namespace opscope::test {
namespace {

using testing::HasSubstr;

TEST(StageProfile, CountsTheElementsOfEachStage) {
    const Chain chain = Chain("10").then("filter", bodyOf("e % 2 == 0")).then("flat_map", Chain("3", "t").asBody());
    const Prepared prepared(chain.collected(), Strategy::Graph);
    EXPECT_EQ(stageOf(prepared, "s0").elements, 10);
    EXPECT_EQ(stageOf(prepared, "s1").elements, 5);
    EXPECT_EQ(stageOf(prepared, "y").elements, 15);
    const StageProfile& inner = stageOf(prepared, "s2/t0");
    EXPECT_TRUE(inner.isInBody);
    EXPECT_EQ(prepared.trace().pipeline.stages.at(inner.consumer).node, "s2");
    EXPECT_FALSE(prepared.trace().isConcurrent);
}

TEST(StageProfile, WaitingWorkGetsMoreThreadsThanTheRunHas) {
    const host::ThreadLimit one(1);
    const Prepared waiting(Chain("64").map("sleep(e, us=1000)", R"("parallel": 8)").collected(), Strategy::Graph);
    const StageProfile& map = stageOf(waiting, "s1");
    EXPECT_EQ(map.queueCapacity, 16);
    EXPECT_GT(map.workers, 1);
    EXPECT_EQ(std::transform_reduce(map.shares.begin(), map.shares.end(), std::int64_t{0}, std::plus<>(),
                                    [](const StageShare& share) { return share.elements; }),
              64);

    const Prepared computing(Chain("64").map("e + 1", R"("parallel": 8)").collected(), Strategy::Graph);
    EXPECT_EQ(stageOf(computing, "s1").queueCapacity, 0);
    EXPECT_THAT(computing.reasons("s1"), HasSubstr("held to 1 thread"));
}

TEST(StageProfile, PrefetchReadsAheadNoFurtherThanItsBuffer) {
    const Chain chain = Chain("1000").then("prefetch", R"("buffer": 3)").then("take", R"("count": 2)");
    const Prepared prepared(chain.map("sleep(e, us=2000)").collected(), Strategy::Graph);
    EXPECT_EQ(stageOf(prepared, "s1").elements, 2);
    EXPECT_LE(stageOf(prepared, "s0").elements, 2 + 3);
}

TEST(StageProfile, TakeEndsTheThreadsBeforeItOnceItHasEnough) {
    const Chain endless = Chain("1000000000").map("sleep(e, us=500)").then("prefetch", R"("buffer": 1e9)");
    const Chain chain = endless.then("take", R"("count": 2)").then("shuffle", R"("buffer": 3)");
    Prepared prepared(chain.map("sleep(e, us=5000)").collected(), Strategy::Graph);
    const CallTrace trace = prepared.executable().traceCall(10'000);
    const auto firstAfter =
        std::ranges::find(trace.events, "s5/z", [&](const TraceEvent& event) { return trace.ops.at(event.op).node; });
    ASSERT_NE(firstAfter, trace.events.end());
    for (const TraceEvent& event : trace.events) {
        EXPECT_TRUE(event.lane == 0 || event.startNs <= firstAfter->startNs);
    }
}

TEST(StageProfile, ThreadsThatWaitForTheLockDoNotRunTheirBodiesAfterAStop) {
    const std::string locked = fmt::format(R"("parallel": 64, "ordered": false, "body": {{"args": ["x"], "nodes": [
        {{"id": "h", "op": "host_call", "lock": true, "inputs": ["x"], {}}}], "outputs": ["h"]}})",
                                           bodyOf("sleep(spin(e, us=20000), us=0)"));
    const Prepared prepared(Chain("64").then("map", locked).then("take", R"("count": 1)").collected(), Strategy::Graph);
    EXPECT_LT(prepared.calls("s1/h/z", "spin"), 48);
}

TEST(StageProfile, AStageThatIsNeverOpenedKeepsAnEmptyRow) {
    const std::string nodes = fmt::format(R"json({}, {}, {{"id": "k", "op": "expr", "text": "sum(arange(3)) > 0"}},
        {{"id": "c", "op": "cond", "inputs": ["k"], "then": {{"outputs": ["s0"]}}, "else": {{"outputs": ["t0"]}}}},
        {{"id": "y", "op": "data.collect", "inputs": ["c"]}})json",
                                          Chain("3").nodes(), Chain("5", "t").nodes());
    const Prepared prepared(nodes, Strategy::Graph);
    EXPECT_EQ(stageOf(prepared, "s0").elements, 3);
    EXPECT_EQ(stageOf(prepared, "t0").elements, 0);
    EXPECT_TRUE(stageOf(prepared, "t0").shares.empty());
}

TEST(CallerLane, AHostCallDoesNotCountTheKernelsOfItsWorkersAsOverhead) {
    const std::string nodes = fmt::format(R"json({{"id": "x", "op": "expr", "text": "arange(4)"}},
        {{"id": "y", "op": "host_call", "body": {{"nodes": [
          {{"id": "m", "op": "map", "inputs": ["x"], "parallel": 2, {}}}], "outputs": ["m"]}}}})json",
                                          bodyOf("spin(sleep(e, us=100), us=2000)"));
    const Prepared prepared(nodes, Strategy::Graph);
    const CallTrace& trace = prepared.trace();
    ASSERT_TRUE(trace.isConcurrent);
    double accountedNs = trace.kernelBusyNs;
    for (const OpTotal& row : trace.ops) {
        accountedNs += row.exposedNs;
    }
    EXPECT_LE(accountedNs, trace.wallNs);
}

TEST(StageProfile, EventsAreCappedAndThoseOfALaneDoNotOverlap) {
    Prepared prepared(Chain("500").then("prefetch", R"("buffer": 3)").collected(), Strategy::Graph);
    const PipelineProfile profile = prepared.executable().traceCall(100).pipeline;
    ASSERT_EQ(profile.events.size(), 100U);
    EXPECT_GT(profile.droppedEvents, 0);
    for (std::size_t index = 1; index < profile.events.size(); ++index) {
        const StageEvent& before = profile.events[index - 1];
        if (before.lane == profile.events[index].lane) {
            EXPECT_LE(before.startNs + before.durationNs, profile.events[index].startNs + 0.01);
        }
    }
}

TEST(StageProfile, EmptyKernelsTakeTheSameElements) {
    Prepared prepared(Chain("100").map("e * 7 % 5").then("filter", bodyOf("e > 1")).collected(), Strategy::Graph);
    ASSERT_TRUE(prepared.executable().recordBranches());
    prepared.executable().callWithEmptyKernels();
    EXPECT_EQ(prepared.executable().outputs()[0].type.shape.size(0), 60);
}

TEST(StreamPasses, AdjacentMapsMergeAndTheBatchMovesAhead) {
    const std::string nodes = Chain("100").map("e * 2").map("e + 1").then("batch", R"("size": 32)").collected();
    const Prepared graph(nodes, Strategy::Graph);
    const Prepared vectorized(nodes, Strategy::Vectorized);
    EXPECT_EQ(graph.calls("s2/z", "add"), 100);
    EXPECT_EQ(vectorized.calls("s2/z", "add"), 4);
    EXPECT_EQ(vectorized.values(), graph.values());
    EXPECT_THAT(vectorized.reasons("s2"), HasSubstr("merged into"));
    EXPECT_THAT(vectorized.reasons("s3"), HasSubstr("moved ahead of s1"));
    EXPECT_EQ(vectorized.trace().pipeline.stages.size(), 4U);
}

TEST(StreamPasses, TheBatchStaysWhereMovingItWouldChangeTheResult) {
    const std::string dropping = R"("size": 4, "drop_remainder": true)";
    const Prepared canFail(Chain("1, 10").map("100 // e").then("batch", dropping).collected(), Strategy::Vectorized);
    EXPECT_THAT(canFail.reasons("s1"), HasSubstr("could fail on the remainder"));
    const Prepared ragged(
        Chain("8").map("arange(e)").then("skip", R"("count": 0)").map("sum(e)").then("batch", dropping).collected(),
        Strategy::Vectorized);
    EXPECT_THAT(ragged.reasons("s3"), HasSubstr("depends on data"));
}

TEST(StreamPasses, TheBatchStaysWhereMovingItWouldTakeOverAGibibyte) {
    const auto reasonsFor = [](const Chain& mapped, int size) {
        const Chain batched = mapped.then("batch", fmt::format(R"("size": {})", size));
        return Prepared(batched.collected(), Strategy::Vectorized).reasons(mapped.last());
    };
    // Each of these has a tensor of 1 MiB for each element.
    const std::string wide = "cast(e, dtype=int32) + arange(262144)";
    const Chain makes = Chain("2").map("sum(" + wide + ")");
    const Chain reads = Chain("2").map(wide).then("skip", R"("count": 0)").map("sum(e)");
    const Chain makesInSlices = Chain("2").then("map", fmt::format(R"json("body": {{"args": ["k"], "nodes": [
        {{"id": "x", "op": "expr", "text": "cast(k, dtype=int32) + arange(512)"}},
        {{"id": "m", "op": "map", "inputs": ["x"], {}}}], "outputs": ["m"]}})json",
                                                                   bodyOf("sum(x * e)")));
    for (const Chain& mapped : {makes, reads, makesInSlices}) {
        EXPECT_THAT(reasonsFor(mapped, 1024), HasSubstr("runs on whole batches"));
        EXPECT_THAT(reasonsFor(mapped, 1025), HasSubstr("over 1 GiB"));
    }
    EXPECT_THAT(reasonsFor(Chain("2").map(wide), 1025), HasSubstr("runs on whole batches"));
}

TEST(ParallelTuner, TakesAsManyThreadsAsKeepUpWithTheSlowerNeighbour) {
    const auto threadsFor = [](double inputNs, double bodyNs, double consumerNs) {
        ParallelTuner tuner(32);
        tuner.noteInput(inputNs);
        tuner.noteBody(bodyNs);
        tuner.noteConsumer(consumerNs);
        return tuner.threads();
    };
    EXPECT_EQ(threadsFor(1e3, 8e6, 2e6), 4);
    EXPECT_EQ(threadsFor(4e6, 8e6, 1e3), 2);
    EXPECT_EQ(threadsFor(10, 8e6, 10), 32);
    EXPECT_EQ(threadsFor(10, 500, 10), 1);
}

} // namespace
} // namespace opscope::test
