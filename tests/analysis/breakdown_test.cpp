#include "engine/analysis/plot_tables.h"
#include "engine/store/session_writer.h"
#include "tests/analysis/made_up_sessions.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numeric>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

const Point kPoint{.timeNs = Estimate{100, 99, 101}, .overheadNs = Estimate{30, 29, 31}};

std::vector<OpRecord> opsWithKernels(double eachNs) {
    return {{.op = "dispatch", .kind = "dispatch", .totalNs = 25, .exposedNs = 25},
            {.node = "y", .op = "wait", .kind = "sync", .totalNs = 90, .exposedNs = 5},
            {.node = "y", .op = "add", .kind = "kernel", .totalNs = eachNs},
            {.node = "y", .op = "mul", .kind = "kernel", .totalNs = eachNs},
            {.node = "y", .op = "fused away", .kind = "kernel"}};
}

std::vector<std::pair<std::string, double>> partsOf(const TimeStack& stack) {
    std::vector<std::pair<std::string, double>> parts;
    parts.reserve(stack.parts.size());
    for (const TimePart& part : stack.parts) {
        parts.emplace_back(part.op.empty() ? part.kind : part.op, part.ns);
    }
    return parts;
}

TEST(TimeStack, ShowsTheRestAsUnattributed) {
    EXPECT_THAT(
        partsOf(stackOf(kPoint, opsWithKernels(20))),
        ElementsAre(Pair("add", 20), Pair("mul", 20), Pair("dispatch", 25), Pair("wait", 5), Pair("unattributed", 30)));
    EXPECT_THAT(partsOf(stackOf(kPoint, {})), ElementsAre(Pair("unattributed", 100)));
}

TEST(TimeStack, DoesNotScalePartsThatPassTheCall) {
    const TimeStack stack = stackOf(kPoint, opsWithKernels(45));
    EXPECT_EQ(stack.partsNs(), 120);
    EXPECT_THAT(stack.note, HasSubstr("120%"));
}

TEST(TimeStack, JoinsKernelsThatOverlap) {
    const TimeStack stack = stackOf(kPoint, opsWithKernels(280));
    EXPECT_THAT(partsOf(stack), ElementsAre(Pair("kernel", 70), Pair("dispatch", 25), Pair("wait", 5)));
    EXPECT_THAT(stack.note, HasSubstr("560 ns"));
}

TEST(Breakdown, GathersTheNeighboursOfAPoint) {
    Session session = sweepOf(integers({4096, 1}));
    addSeries(session, "eager", constant(100));
    addSeries(session, "fused", constant(100));
    session.points[0].status = PointStatus::Skipped;
    session.points[0].reason = "too large";
    const Breakdown breakdown = breakdownOf(session, session.points[2], [](PointId) { return opsWithKernels(20); });
    ASSERT_EQ(breakdown.bySize.size(), 2U);
    EXPECT_EQ(breakdown.bySize[0].id, session.points[3].id);
    EXPECT_EQ(breakdown.bySize[1].label, "4,096");
    ASSERT_EQ(breakdown.byStrategy.size(), 2U);
    EXPECT_TRUE(breakdown.byStrategy[0].parts.empty());
    EXPECT_THAT(kindsIn(breakdown), ElementsAre("kernel", "dispatch", "sync", "unattributed"));
    EXPECT_THAT(breakdownTable(breakdown, {}, {}).text(),
                testing::AllOf(HasSubstr("strategies,1,eager,skipped,,,,,,,,too large\n"),
                               HasSubstr("sizes,4,1,ok,100,kernel,y,add,,,20,\n")));
}

TEST(SampleSpread, KeepsAFarSampleOffTheAxisAndCountsIt) {
    const std::vector<SampleSeries> samples{
        {0, 7, "call", 4, {10, 11, 12, 900}}, {0, 7, "empty_call", 4, {1}}, {1, 8, "call", 4, {12, 13, 14, 11}}};
    const SampleSpread spread = spreadOf(samples);
    ASSERT_EQ(spread.rounds.size(), 2U);
    EXPECT_EQ(spread.rounds[0].medianNs, 11.5);
    EXPECT_EQ(std::pair(spread.lowNs, spread.highNs), std::pair(10.0, 14.0));
    EXPECT_EQ(spread.beyond, 1);
    EXPECT_TRUE(spreadOf({}).rounds.empty());
}

RC_GTEST_PROP(SampleSpreadProperty, CountsEverySampleOnce, (const std::vector<std::vector<std::uint16_t>>& rounds)) {
    std::vector<SampleSeries> samples;
    int count = 0;
    for (const std::vector<std::uint16_t>& round : rounds) {
        samples.push_back({static_cast<int>(samples.size()), 1, "call", 1, {round.begin(), round.end()}});
        count += static_cast<int>(round.size());
    }
    const SampleSpread spread = spreadOf(samples);
    RC_ASSERT(std::accumulate(spread.bins.begin(), spread.bins.end(), spread.beyond) == count);
    for (const RoundSamples& round : spread.rounds) {
        RC_ASSERT(spread.lowNs <= round.medianNs && round.medianNs <= spread.highNs);
    }
}

} // namespace
} // namespace opscope
