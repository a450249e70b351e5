#include "engine/measure/traced_timeline.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;

std::vector<std::uint32_t> flowsOf(const TimelineLane& lane) {
    std::vector<std::uint32_t> flows;
    std::ranges::transform(lane.spans, std::back_inserter(flows), &TimelineSpan::flow);
    return flows;
}

/// Two launches at 0 and 10 ns, and so many kernels from 100 ns on.
CallTrace twoLaunches(int kernels) {
    CallTrace trace{.ops = {{.node = "z", .op = "mul", .kind = SpanKind::Launch, .device = "cuda:0", .calls = 2},
                            {.node = "z", .op = "mul", .device = "cuda:0", .calls = kernels}},
                    .events = {{0, 0, 0, 5}, {0, 0, 10, 5}},
                    .deviceTiming = "cupti"};
    for (int kernel = 0; kernel < kernels; ++kernel) {
        trace.events.push_back({1, -1, 100.0 + (10 * kernel), 5});
    }
    return trace;
}

TEST(TracedTimeline, LinksKernelsToLaunchesOnlyWhereTheCountsWorkOut) {
    const TimelineRecord record = timelineOf(twoLaunches(2), 100);
    EXPECT_EQ(record.lanes.at(1).name, "cuda:0 kernels");
    EXPECT_THAT(flowsOf(record.lanes[0]), ElementsAre(1, 2));
    EXPECT_THAT(flowsOf(record.lanes[1]), ElementsAre(1, 2));
    EXPECT_THAT(flowsOf(timelineOf(twoLaunches(4), 100).lanes.at(1)), ElementsAre(1, 1, 2, 2));
    EXPECT_THAT(flowsOf(timelineOf(twoLaunches(3), 100).lanes.at(1)), ElementsAre(0, 0, 0));
}

TEST(TracedTimeline, KeepsTheEarliestSpansOfAllLanes) {
    const TimelineRecord record = timelineOf(twoLaunches(4), 3);
    EXPECT_EQ(record.droppedSpans, 3);
    EXPECT_THAT(flowsOf(record.lanes.at(1)), ElementsAre(1));
    EXPECT_EQ(record.lanes[0].cutAtNs, 109);
}

TEST(TracedTimeline, CutsAThreadWhereItsOpsOrItsStagesEnd) {
    const CallTrace trace{
        .ops = {{.device = "cpu"}},
        .events = {{0, 0, 0, 90}, {0, 1, 1, 5}, {0, 1, 50, 5}},
        .pipeline = {.stages = {{.node = "m", .op = "data.map"}},
                     .events = {{0, 1, StageState::Working, 0, 10}, {0, 1, StageState::Blocked, 10, 10}},
                     .droppedEvents = 4}};
    const TimelineRecord record = timelineOf(trace, 100);
    EXPECT_FALSE(record.lanes.at(0).cutAtNs);
    EXPECT_EQ(record.lanes.at(1).cutAtNs, 20);
    EXPECT_EQ(record.droppedSpans, 5);
    EXPECT_EQ(record.ops.at(record.lanes[1].spans.at(2).op).kind, "blocked");
}

TEST(TracedTimeline, CapsTheStageEventsOfEachLaneAlike) {
    PipelineProfile profile{.events = {{.lane = 0}, {.lane = 0}, {.lane = 0}, {.lane = 1}, {.lane = 1}}};
    capStageEvents(profile, 4);
    EXPECT_EQ(std::ranges::count(profile.events, 1, &StageEvent::lane), 2);
    EXPECT_EQ(profile.droppedEvents, 1);
}

} // namespace
} // namespace opscope
