#include "engine/platform/files.h"
#include "engine/store/schema.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "tests/store/query.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

class StoredPipeline : public testing::Test {
protected:
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }

private:
    TemporaryFolder m_folder;
};

Session plan() {
    return {.workload = {.folder = "/data/it's here"}, .points = {{.strategy = "graph", .device = "cpu"}}};
}

PipelineRecord record(double ownNs) {
    return {.profile = {.stages = {{.node = "y", .op = "data.collect", .elements = 6},
                                   {"m", "data.map", 0, true, 2, 6, ownNs, 20, 30, 4, 1.5, {{1, 2, 40}, {2, 4, 60}}}},
                        .events = {{1, 2, StageState::Blocked, 5, 7}},
                        .droppedEvents = 9,
                        .functions = {{"f", "threads", "disk", 2, 8, 4, 100, 60, 150, 64}, {.node = "g"}}},
            .wallNs = 500,
            .lanesWallNs = 550};
}

TEST_F(StoredPipeline, ReadsBackAndKeepsOneSetOfEvents) {
    SessionWriter writer(path(), plan());
    writer.commit(0, plan().points[0], {}, {}, record(90));
    writer.commit(0, plan().points[0], {}, {}, record(100));

    const SessionReader reader(path());
    const Session session = reader.load(writer.id());
    EXPECT_EQ(session.workload.folder, "/data/it's here");
    const PipelineRecord read = reader.pipeline(session.points.at(0).id);
    EXPECT_EQ(read.wallNs + read.lanesWallNs, 1050);
    EXPECT_EQ(read.profile.stages.at(0).consumer, -1);
    const StageProfile& map = read.profile.stages.at(1);
    EXPECT_EQ(std::tie(map.isInBody, map.workers, map.ownNs, map.starvedNs, map.blockedNs, map.queueFill),
              std::tuple(true, 2, 100, 20, 30, 1.5));
    EXPECT_EQ(map.shares.at(1).elements, 4);
    ASSERT_EQ(read.profile.events.size(), 1U);
    EXPECT_EQ(read.profile.events[0].state, StageState::Blocked);
    EXPECT_EQ(read.profile.functions.at(0).cpuNs, 150);

    EXPECT_EQ(query(path(), "SELECT queue_capacity AS v FROM stages ORDER BY stage"), "null,4");
    EXPECT_EQ(query(path(), "SELECT elements AS v FROM stage_workers WHERE stage = 1 ORDER BY lane"), "2,4");
    EXPECT_EQ(query(path(), "SELECT node || ' ' || state || ' ' || lane AS v FROM lanes"), "m blocked 2");
    EXPECT_EQ(query(path(), "SELECT executor AS v FROM functions ORDER BY node"), "threads,null");
    EXPECT_EQ(query(path(), "SELECT dropped_lane_events AS v FROM point_details"), "9");

    writer.commit(0, {.status = PointStatus::Failed});
    EXPECT_TRUE(reader.pipeline(session.points[0].id).isEmpty());
    EXPECT_EQ(query(path(), "SELECT count(*) AS v FROM lane_event"), "0");
}

TEST_F(StoredPipeline, ADatabaseOfTheFirstSchemaOpensWhole) {
    const std::vector<std::string_view> first{builtInMigrations().front()};
    openSessionDatabase(path(), first).execute(R"(
        INSERT INTO session (name, workload_name, status, writer, settings, machine, workload)
        VALUES ('old', 'w', 'finished', '', '{}', '{}', '{"format": 1, "name": "w", "nodes": [], "outputs": []}');
        INSERT INTO point (session_id, strategy, device, threads, data, params, input_elements, status, median_ns,
                           low_ns, high_ns, rounds)
        VALUES (1, 'graph', 'cpu', 2, 'resident', '{"n": 4}', 64, 'ok', 100, 90, 110, 6);
        INSERT INTO op VALUES (1, 0, 'y', 'add', 'kernel', 'cpu', 'cpu', '', 4, 80, NULL, 0, '');
        INSERT INTO sample VALUES (1, 0, 'call', 0, 77, 10, 101);)");

    const SessionReader reader(path());
    const Session session = reader.load(reader.find("old"));
    EXPECT_EQ(session.workload.name, "w");
    EXPECT_EQ(session.workload.folder, "");
    const Point& point = session.points.at(0);
    EXPECT_EQ(point.timeNs.value_or(Estimate{}).high, 110);
    EXPECT_EQ(reader.ops(point.id).at(0).calls, 4);
    EXPECT_TRUE(reader.pipeline(point.id).isEmpty());
    EXPECT_EQ(query(path(), "SELECT process || ' ' || rounds AS v FROM samples JOIN point_details USING (point_id)"),
              "77 6");

    SessionWriter(path(), plan()).commit(0, plan().points[0], {}, {}, record(1));
    EXPECT_EQ(query(path(), "SELECT DISTINCT session_id AS v FROM stages"), "2");
}

} // namespace
} // namespace opscope
