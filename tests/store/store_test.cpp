#include "engine/platform/files.h"
#include "engine/platform/process_identity.h"
#include "engine/store/schema.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "engine/workload/examples.h"
#include "tests/store/query.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <future>

namespace opscope {
namespace {

using testing::HasSubstr;

Point plannedPoint(const std::string& strategy, std::int64_t n) {
    return {.strategy = strategy,
            .device = "cpu",
            .threads = 2,
            .data = "resident",
            .params = {{"n", n}, {"scale", 2.0}},
            .inputElements = 16 * n};
}

Point timedAt(Point point, double ns) {
    point.timeNs = Estimate{ns, ns - 1, ns + 2};
    return point;
}

class Store : public testing::Test {
protected:
    Session plan(const std::string& name = "first") const {
        return {.summary = {.name = name},
                .workload = builtInExamples().front().workload,
                .settings = {{"rounds", std::int64_t{6}}},
                .machine = {{"processor", std::string("Z80")}},
                .points = m_points};
    }
    const Point& planned(std::size_t index) const { return m_points.at(index); }
    std::filesystem::path path() const { return m_folder.path() / "new folder" / "sessions.db"; }

    /// The message that opening the file is refused with. Its bytes must not change.
    std::string refusal() const {
        const std::string before = readFile(path());
        std::string message = inputErrorOf([&] { SessionReader reader(path()); });
        EXPECT_EQ(inputErrorOf([&] { SessionWriter writer(path(), plan()); }), message);
        EXPECT_TRUE(readFile(path()) == before);
        return message;
    }

private:
    TemporaryFolder m_folder;
    std::vector<Point> m_points{plannedPoint("eager", 1), plannedPoint("graph", 1), plannedPoint("eager", 4),
                                plannedPoint("graph", 4)};
};

TEST_F(Store, KeepsTheWorkloadSettingsAndMachine) {
    const std::string name = "it's \"odd\"; DROP TABLE session; -- µ";
    SessionWriter(path(), plan(name)).finish();

    const SessionReader reader(path());
    const Session session = reader.load(reader.find(name));
    EXPECT_EQ(session.summary.name, name);
    EXPECT_EQ(session.summary.workload, plan().workload.name);
    EXPECT_EQ(session.summary.status, SessionStatus::Finished);
    EXPECT_THAT(session.summary.started, testing::MatchesRegex("[0-9]{4}-..-..T..:..:..Z"));
    EXPECT_TRUE(session.workload == plan().workload);
    EXPECT_EQ(toJson(session.settings), toJson(plan().settings));
    EXPECT_EQ(toJson(session.machine), toJson(plan().machine));
    EXPECT_EQ(session.plannedPoints, 4);
    EXPECT_TRUE(session.points.empty());
}

TEST_F(Store, KeepsEveryFigureOfAPoint) {
    Point point = timedAt(planned(1), 100);
    point.isProvisional = true;
    point.stopReason = "tight";
    point.checkedAgainst = "eager";
    point.samples = 48;
    point.rounds = 3;
    point.overheadNs = Estimate{40, 39, 42};
    point.overheadShare = Estimate{0.4, 0.25, 0.5};
    point.overheadMethod = "traced";
    point.probeNs = 7;
    point.setupNs = 5000;
    point.compiledKernels = 1;
    point.cachedKernels = 2;
    point.peakBytes = std::int64_t{1} << 40;
    point.pageFaults = 0.5;
    point.utilisation = 0.75;
    point.counts = {1, 2, 3, 4, 5};
    SessionWriter writer(path(), plan());
    writer.commit(1, point);

    const Point read = SessionReader(path()).load(writer.id()).points.at(0);
    const auto plain = [](const Point& p) {
        return std::tie(p.strategy, p.device, p.threads, p.data, p.inputElements, p.isProvisional, p.stopReason,
                        p.checkedAgainst, p.samples, p.rounds, p.overheadMethod, p.probeNs, p.setupNs,
                        p.compiledKernels, p.cachedKernels, p.peakBytes, p.pageFaults, p.utilisation, p.counts.kernels,
                        p.counts.launches, p.counts.transfers, p.counts.transferBytes, p.counts.syncs);
    };
    EXPECT_TRUE(plain(read) == plain(point));
    EXPECT_EQ(toJson(read.params), toJson(point.params));
    EXPECT_THAT(read.timeNs, testing::Optional(testing::FieldsAre(100, 99, 102)));
    EXPECT_THAT(read.overheadNs, testing::Optional(testing::FieldsAre(40, 39, 42)));
    EXPECT_THAT(read.overheadShare, testing::Optional(testing::FieldsAre(0.4, 0.25, 0.5)));
}

TEST_F(Store, ACommitReplacesTheResultAndOpsButAddsSamples) {
    SessionWriter writer(path(), plan());
    const std::array firstOps{OpRecord{"y/z", "add", "kernel", "gpu", "cpu", "no gpu", 4, 10.0, 3.0, 64, "y/a"}};
    writer.commit(0, timedAt(planned(0), 100), firstOps, std::array{SampleSeries{0, 71, "call", 8, {100, 101}}});
    EXPECT_EQ(query(path(), "SELECT node || op || kind || requested_device || device || "
                            "reason || calls || '@' || total_ns AS v FROM ops"),
              "y/zaddkernelgpucpuno gpu4@10.0");
    EXPECT_EQ(query(path(), "SELECT exposed_ns || ' ' || bytes || ' ' || source AS v FROM ops"), "3.0 64 y/a");
    const SessionReader reader(path());
    EXPECT_THAT(reader.ops(reader.load(writer.id()).points.at(0).id).at(0),
                testing::FieldsAre("y/z", "add", "kernel", "gpu", "cpu", "no gpu", 4, 10.0, 3.0, 64, "y/a"));

    Point failed = planned(0);
    failed.status = PointStatus::Failed;
    failed.reason = "it broke";
    failed.failedNode = "y/z";
    writer.commit(0, failed, {}, std::array{SampleSeries{1, 72, "call", 8, {102}}});

    const Point read = SessionReader(path()).load(writer.id()).points.at(0);
    EXPECT_EQ(read.status, PointStatus::Failed);
    EXPECT_EQ(read.reason + read.failedNode, "it brokey/z");
    EXPECT_FALSE(read.timeNs || read.excessNs || read.peakBytes);
    EXPECT_EQ(query(path(), "SELECT count(*) AS v FROM ops"), "0");
    EXPECT_EQ(query(path(), "SELECT round || ':' || process || ':' || ns AS v FROM samples ORDER BY ns"),
              "0:71:100.0,0:71:101.0,1:72:102.0");
}

TEST_F(Store, ACommitThatFailsChangesNothing) {
    SessionWriter writer(path(), plan());
    const std::array samples{SampleSeries{0, 71, "call", 1, {100}}};
    writer.commit(0, timedAt(planned(0), 100), {}, samples);
    EXPECT_THROW(writer.commit(0, timedAt(planned(0), 999), {}, samples), RunError);
    EXPECT_EQ(query(path(), "SELECT median_ns AS v FROM points"), "100.0");
}

TEST_F(Store, ExcessIsOverTheFastestAtTheSameParametersOfTheSameSession) {
    SessionWriter other(path(), plan());
    other.commit(0, timedAt(planned(0), 2));
    SessionWriter writer(path(), plan());
    const std::array timesNs{100.0, 30.0, 200.0, 250.0};
    for (std::size_t i = 0; i < timesNs.size(); ++i) {
        writer.commit(i, timedAt(planned(i), timesNs.at(i)));
    }
    const Session session = SessionReader(path()).load(writer.id());
    std::vector<std::optional<double>> excess(session.points.size());
    std::ranges::transform(session.points, excess.begin(), &Point::excessNs);
    EXPECT_THAT(excess, testing::ElementsAre(70, 0, 0, 50));
}

TEST_F(Store, OverheadPartsAreTheSumsOfTheOpsThatAreNoKernels) {
    Point point = timedAt(planned(0), 100);
    point.overheadNs = Estimate{40, 40, 40};
    const std::array ops{OpRecord{.kind = "kernel", .totalNs = 60}, OpRecord{.kind = "allocation", .exposedNs = 10},
                         OpRecord{.kind = "allocation", .totalNs = 90, .exposedNs = 35}, OpRecord{.kind = "dispatch"}};
    SessionWriter writer(path(), plan());
    writer.commit(0, point, ops);

    const SessionReader reader(path());
    const Point read = reader.load(writer.id()).points.at(0);
    EXPECT_THAT(read.overheadParts, testing::ElementsAre(testing::FieldsAre("allocation", 45),
                                                         testing::FieldsAre("dispatch", std::nullopt)));
    EXPECT_EQ(reader.ops(read.id).size(), 4U);
}

TEST_F(Store, TheViewsHaveTheirPromisedColumnsAndNoPlannedPoints) {
    SessionWriter writer(path(), plan());
    writer.commit(2, timedAt(planned(2), 100));
    EXPECT_EQ(query(path(), "SELECT name AS v FROM pragma_table_info('points')"),
              "point_id,session_id,strategy,device,params,status,median_ns,overhead_ns");
    EXPECT_EQ(query(path(), "SELECT name AS v FROM pragma_table_info('ops')"),
              "point_id,session_id,node,op,kind,requested_device,device,reason,calls,total_ns,exposed_ns,bytes,source");
    EXPECT_EQ(query(path(), "SELECT params ->> 'n' AS v FROM points"), "4");
    EXPECT_EQ(query(path(), "SELECT kernels AS v FROM point_details"), "null");
    EXPECT_EQ(query(path(), "SELECT journal_mode AS v FROM pragma_journal_mode"), "wal");
}

TEST_F(Store, FindsByIdBeforeNameAndTheNewestOfAName) {
    for (const char* name : {"twin", "twin", "1"}) {
        SessionWriter(path(), plan(name)).finish();
    }
    const SessionReader reader(path());
    EXPECT_EQ(reader.sessions().front().id, SessionId{3});
    EXPECT_EQ(reader.find("1"), SessionId{1});
    EXPECT_EQ(reader.find("twin"), SessionId{2});
    EXPECT_THAT(inputErrorOf([&] { reader.find("twim"); }), HasSubstr("did you mean 'twin'"));
    EXPECT_THAT(inputErrorOf([&] { reader.load(SessionId{9}); }), HasSubstr("no session '9'"));
}

TEST_F(Store, ASessionIsRunningUntilItsWriterGoes) {
    const SessionReader reader(path());
    {
        const SessionWriter writer(path(), plan());
        EXPECT_EQ(reader.sessions().at(0).status, SessionStatus::Running);
    }
    EXPECT_EQ(reader.sessions().at(0).status, SessionStatus::Interrupted);
}

TEST_F(Store, ASessionWhoseProcessDiedReadsAsInterruptedWithItsPoints) {
    EXPECT_EXIT(
        {
            SessionWriter writer(path(), plan());
            writer.commit(0, timedAt(planned(0), 100));
            _exit(0);
        },
        testing::ExitedWithCode(0), "");
    const SessionReader reader(path());
    EXPECT_EQ(reader.sessions().at(0).status, SessionStatus::Interrupted);
    const Session session = reader.load(SessionId{1});
    EXPECT_EQ(session.summary.status, SessionStatus::Interrupted);
    EXPECT_EQ(session.points.size(), 1U);
}

TEST(ProcessIdentity, AReusedIdIsNotTheSameProcess) {
    EXPECT_TRUE(isProcessAlive(processIdentity()));
    EXPECT_FALSE(isProcessAlive(std::to_string(getpid()) + "/1/another-boot"));
    EXPECT_FALSE(isProcessAlive(""));
}

TEST_F(Store, SeveralWritersCanCreateOneFileAtOnce) {
    std::array<std::future<void>, 4> writers;
    for (std::future<void>& writer : writers) {
        writer = std::async(std::launch::async, [&] { SessionWriter(path(), plan()).finish(); });
    }
    for (std::future<void>& writer : writers) {
        writer.get();
    }
    EXPECT_EQ(SessionReader(path()).sessions().size(), writers.size());
}

TEST_F(Store, RefusesAFileThatIsNoDatabase) {
    std::filesystem::create_directories(path().parent_path());
    for (const std::string& contents : {std::string("x"), std::string("my notes\n"), std::string(5000, 'x')}) {
        writeFileAtomically(path(), contents);
        EXPECT_THAT(refusal(), HasSubstr("not a database"));
    }
    EXPECT_THAT(inputErrorOf([&] { SessionReader reader(path().parent_path()); }), HasSubstr("unable to open"));
}

TEST_F(Store, RefusesAnotherProgramsDatabase) {
    Database(path()).execute("CREATE TABLE recipes (name TEXT)");
    EXPECT_THAT(refusal(), HasSubstr("not an Opscope database"));
}

TEST_F(Store, MigratesAnOlderFileAndRefusesANewerOne) {
    SessionWriter(path(), plan()).finish();
    std::vector<std::string_view> migrations = builtInMigrations();
    migrations.emplace_back("ALTER TABLE session ADD COLUMN tag TEXT DEFAULT 'none'");
    openSessionDatabase(path(), migrations);
    EXPECT_EQ(query(path(), "SELECT name || ' ' || tag AS v FROM session"), "first none");
    EXPECT_THAT(refusal(), HasSubstr("newer Opscope"));
}

TEST_F(Store, AMigrationThatFailsLeavesTheOldVersion) {
    SessionWriter(path(), plan()).finish();
    std::vector<std::string_view> migrations = builtInMigrations();
    migrations.emplace_back("DELETE FROM session");
    migrations.emplace_back("this is not SQL");
    EXPECT_THROW(openSessionDatabase(path(), migrations), RunError);
    EXPECT_EQ(SessionReader(path()).sessions().size(), 1U);
}

} // namespace
} // namespace opscope
