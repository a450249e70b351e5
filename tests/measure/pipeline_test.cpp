#include "engine/execute/tracer.h"
#include "engine/measure/output_check.h"
#include "engine/measure/summary.h"
#include "engine/measure/worker_protocol.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RoundResult roundWith(double ownNs) {
    RoundResult round{.timings = {.tracedCalls = 1, .lanesWallNs = ownNs}};
    round.timings.trace.gapNs = 2 * ownNs;
    round.timings.trace.pipeline = {.stages = {{.node = "m",
                                                .elements = 4,
                                                .ownNs = ownNs,
                                                .starvedNs = -1,
                                                .shares = {{1, 1, ownNs / 4}, {2, 3, 3 * ownNs / 4}}}},
                                    .events = {{.lane = 1, .state = StageState::Starved, .durationNs = ownNs}},
                                    .droppedEvents = 3,
                                    .functions = {{.node = "f", .executor = "threads", .calls = 8, .cpuNs = ownNs}}};
    return decodeResult(encodeResult(round));
}

TEST(PipelineSummary, HasMedianTimesAndTheFirstRoundsEvents) {
    const std::vector<RoundResult> rounds{roundWith(900), roundWith(100), {}, roundWith(200)};
    const PipelineRecord record = summarisePipeline(rounds);
    const StageProfile& stage = record.profile.stages.at(0);
    EXPECT_EQ(stage.ownNs, 200);
    EXPECT_EQ(stage.starvedNs, 0);
    EXPECT_EQ(stage.shares.at(1).ownNs, 150);
    EXPECT_EQ(record.profile.functions.at(0).cpuNs, 200);
    EXPECT_EQ(record.wallNs, 400);
    EXPECT_EQ(record.lanesWallNs, 900);
    EXPECT_EQ(record.profile.events.at(0).durationNs, 900);
    EXPECT_EQ(record.profile.droppedEvents, 3);
}

TEST(WorkerProtocol, CarriesAFolderOfAnyName) {
    EXPECT_EQ(decodeWorkload(encodeWorkload({.folder = "/data/\xff\n"})).folder, "/data/\xff\n");
}

TEST(KernelActivity, GivesEachIdleMomentToOneKind) {
    constexpr std::array kByPrecedence{SpanKind::Kernel,   SpanKind::Transfer,   SpanKind::Io,       SpanKind::Sleep,
                                       SpanKind::HostCall, SpanKind::Allocation, SpanKind::QueueWait};
    constexpr std::size_t kIdle = kByPrecedence.size();
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the same cases on every run
    KernelActivity activity;
    std::vector<std::size_t> doing(4, kIdle);
    std::array<std::int64_t, kIdle + 1> expected{};
    std::int64_t now = 0;
    const auto turn = [&](std::size_t& lane, std::size_t next) {
        const auto overheadOf = [&](std::size_t state) { return kByPrecedence.at(state % kIdle); };
        const auto ticks = static_cast<std::int64_t>(random() % 9);
        expected.at(std::ranges::min(doing)) += ticks;
        now += ticks;
        if (lane == 0) {
            activity.leave(now);
        }
        activity.turn(now, overheadOf(lane), overheadOf(next));
        if (next == 0) {
            activity.enter(now);
        }
        lane = next;
    };
    for (int step = 0; step < 20000; ++step) {
        std::size_t& lane = doing[random() % doing.size()];
        turn(lane, random() % (kIdle + 1));
    }
    for (std::size_t& lane : doing) {
        turn(lane, kIdle);
    }
    EXPECT_EQ(activity.busyTicks(), expected[0]);
    for (std::size_t state = 1; state < kIdle; ++state) {
        EXPECT_GT(expected.at(state), 0);
        EXPECT_EQ(activity.claimOf(kByPrecedence.at(state)).ticks, expected.at(state)) << state;
    }
}

/// The orders of an ordered collect and of y, which `rest` makes from the unordered map m.
std::vector<OutputOrder> ordersAfter(const std::string& rest) {
    return outputOrders(parseWorkload(R"({"format": 1, "outputs": ["all", "y"], "nodes": [
        {"id": "r", "op": "data.range", "inputs": [9]}, {"id": "all", "op": "data.collect", "inputs": ["r"]},
        {"id": "m", "op": "data.map", "inputs": ["r"], "parallel": 4, "ordered": false,
         "body": {"args": ["i"], "nodes": [], "outputs": ["i"]}}, )" +
                                      rest + "]}"),
                        {});
}

TEST(OutputOrder, IsPermutedOnlyWhereEveryValueSurvives) {
    const auto after = [](const std::string& stage) {
        return ordersAfter(fmt::format(
            R"({{"id": "s", "inputs": ["m"], {}}}, {{"id": "y", "op": "data.collect", "inputs": ["s"]}})", stage));
    };
    EXPECT_THAT(after(R"("op": "data.prefetch")"), ElementsAre(OutputOrder::Fixed, OutputOrder::Permuted));
    EXPECT_EQ(after(R"("op": "data.batch", "size": 2)")[1], OutputOrder::Permuted);
    EXPECT_EQ(after(R"("op": "data.batch", "size": 2, "drop_remainder": true)")[1], OutputOrder::Arbitrary);
    EXPECT_EQ(after(R"("op": "data.take", "count": 2)")[1], OutputOrder::Arbitrary);
    EXPECT_EQ(
        ordersAfter(
            R"j({"id": "c", "op": "data.collect", "inputs": ["m"]}, {"id": "y", "op": "expr", "text": "cumsum(c)"})j")
            [1],
        OutputOrder::Arbitrary);
}

TEST(OutputOrder, DecidesWhatCountsAsAMismatch) {
    const std::vector<std::int64_t> values{1, 2, 3};
    const std::vector<std::int64_t> permuted{3, 1, 2};
    const std::vector<std::int64_t> wrong{3, 1, 1};
    const auto view = [](const std::vector<std::int64_t>& data) {
        return OutputView{{DType::Int64, Shape{3}}, data.data()};
    };
    const ReferenceOutputs reference(std::array{view(values), view(values)});
    const auto compare = [&](const auto& first, const auto& second) {
        return reference
            .compare(std::array{view(first), view(second)}, std::array{OutputOrder::Arbitrary, OutputOrder::Permuted})
            .value_or(OutputDifference{"same"});
    };
    EXPECT_EQ(compare(values, permuted).text, "same");
    EXPECT_TRUE(compare(wrong, permuted).isAllowed);
    EXPECT_FALSE(compare(wrong, wrong).isAllowed);
    EXPECT_THAT(compare(values, wrong).text, HasSubstr("output 1, once sorted, differs"));
    EXPECT_TRUE(reference.compare(std::array{view(values), view(permuted)}));
}

} // namespace
} // namespace opscope
