#include "engine/analysis/pipeline.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/worker_lanes.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::AllOf;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr double kCallNs = 10e6;

PipelineReport reportOf(std::vector<StageProfile> stages) {
    return reportPipeline({.timeNs = Estimate{kCallNs}}, {.profile = {.stages = std::move(stages)}, .wallNs = kCallNs});
}

/// A source, a map of eight workers and a sink.
PipelineReport chainWith(double sourceNs, double mapNs) {
    return reportOf(
        {{.node = "y", .elements = 40, .ownNs = 1e3, .starvedNs = 9e6},
         {.node = "m", .consumer = 0, .workers = 8, .elements = 40, .ownNs = mapNs, .queueCapacity = 8, .queueFill = 2},
         {.node = "r", .consumer = 1, .elements = 40, .ownNs = sourceNs}});
}

std::string marked(const PipelineReport& report) {
    std::string nodes;
    for (const StageRow& row : report.stages) {
        nodes += row.isBottleneck ? row.stage.node : "";
    }
    return nodes;
}

TEST(Pipeline, ReadsFromSourceToSinkWithBodiesBeforeTheirStage) {
    for (const bool listsBodyFirst : {false, true}) {
        std::vector<StageProfile> stages{{.node = "y"},
                                         {.node = "i", .consumer = 0},
                                         {.node = "files", .consumer = 1},
                                         {.node = "i/m", .consumer = 1, .isInBody = true},
                                         {.node = "i/csv", .consumer = listsBodyFirst ? 2 : 3},
                                         {.node = "z"},
                                         {.node = "r", .consumer = 5}};
        if (listsBodyFirst) {
            std::swap(stages[2], stages[3]);
        }
        std::string order;
        for (const StageRow& row : reportOf(stages).stages) {
            order += row.stage.node + ":" + std::to_string(row.depth) + " ";
        }
        EXPECT_EQ(order, "files:0 i/csv:1 i/m:1 i:0 y:0 r:0 z:0 ");
    }
}

TEST(Pipeline, GivesRatesAndSharesPerWorker) {
    const StageRow map = chainWith(1e6, 40e6).stages.at(1);
    EXPECT_THAT(map.throughput, Optional(DoubleEq(4000)));
    EXPECT_THAT(map.rateAlone, Optional(DoubleEq(8000)));
    EXPECT_DOUBLE_EQ(map.ownShare, 0.5);
    EXPECT_THAT(map.queueShare, Optional(0.25));
    EXPECT_EQ(formatRate(map.throughput), "4K/s");
    EXPECT_EQ(formatRate(512 * 1024), "524K/s");
    EXPECT_EQ(formatRate(chainWith(0, 0).stages.at(1).rateAlone), "-");
}

TEST(Pipeline, TheBottleneckHasTheMostOwnTimePerWorker) {
    EXPECT_EQ(marked(chainWith(1e6, 72e6)), "m");
    EXPECT_THAT(chainWith(1e6, 72e6).verdict, AllOf(HasSubstr("8 workers each work for 9 ms (90%"), HasSubstr("1 ms")));
    EXPECT_EQ(marked(chainWith(9e6, 24e6)), "r");
}

TEST(Pipeline, MarksNoneInATieOrWhereAllAreIdle) {
    EXPECT_EQ(marked(chainWith(8.5e6, 72e6)), "");
    EXPECT_THAT(chainWith(8.5e6, 72e6).verdict, HasSubstr("m and r work about as long"));
    EXPECT_EQ(marked(chainWith(5e5, 0)), "");
    EXPECT_THAT(chainWith(5e5, 0).verdict, HasSubstr("only 5%"));
}

TEST(Pipeline, DividesOverheadByIterations) {
    const PipelineRecord record{.profile = {.functions = {{.calls = 10, .overheadNs = 900}, {.calls = 30}, {}}}};
    const PipelineReport report =
        reportPipeline({.overheadNs = Estimate{2000}, .overheadMethod = "empty_kernels"}, record);
    EXPECT_THAT(report.functions.at(0).overheadPerIterationNs, Optional(90));
    EXPECT_FALSE(report.functions.at(2).overheadPerIterationNs);
    EXPECT_THAT(report.overheadPerIterationNs, Optional(50));
    EXPECT_THAT(report.functionNote, HasSubstr("too short to trace"));
    EXPECT_FALSE(reportPipeline({}, record).overheadPerIterationNs);
}

TEST(Pipeline, SaysWhereLanesWereCut) {
    PipelineRecord record{.profile = {.events = {{.lane = 2, .startNs = 30, .durationNs = 10},
                                                 {.lane = 2, .durationNs = 5},
                                                 {.durationNs = 7}}},
                          .lanesWallNs = 100};
    EXPECT_EQ(workerLanesOf(record).completeNs, 100);
    EXPECT_EQ(workerLanesOf(record).cutNote, "");
    record.profile.droppedEvents = 4;
    const WorkerLanes timeline = workerLanesOf(record);
    EXPECT_EQ(timeline.completeNs, 40);
    EXPECT_FALSE(timeline.lanes.at(0).cutAtNs);
    EXPECT_EQ(timeline.lanes.at(1).name, "worker 2");
    EXPECT_THAT(timeline.cutNote, HasSubstr("3 of 7"));
}

TEST(WordParameters, AreSeriesAgainstTheNumericOne) {
    const JsonList executors{std::string("serial"), std::string("threads"), std::string("processes")};
    const JsonList sizes{std::int64_t{10}, std::int64_t{100}};
    Session session{.workload = {.sweep = {{"executor", executors}, {"n", sizes}}}};
    for (const JsonValue& executor : executors) {
        for (const JsonValue& n : sizes) {
            session.points.push_back({.strategy = "graph",
                                      .device = "cpu",
                                      .params = {{"executor", executor}, {"n", n}},
                                      .timeNs = Estimate{1}});
        }
    }
    const Scaling scaling = scalingOf(session);
    EXPECT_EQ(scaling.axis.title, "n");
    ASSERT_EQ(scaling.series.size(), 3U);
    EXPECT_EQ(scaling.series[2].label, "graph, processes");
    EXPECT_EQ(scaling.series[2].words, 2);
    EXPECT_EQ(scaling.series[2].points.at(1).x, 100);
    EXPECT_EQ(scalingOf(session, {.fixed = {{"executor", executors[1]}}}).series.size(), 1U);
    EXPECT_EQ(scalingOf(session, {.strategy = "eager"}).series.size(), 0U);

    session.workload.sweep.pop_back();
    EXPECT_THAT(scalingOf(session).axis.words, ElementsAre("serial", "threads", "processes"));
}

} // namespace
} // namespace opscope
