#include "engine/store/backup.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "engine/store/timeline_record.h"
#include "tests/store/fixture_files.h"

#include <future>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

constexpr const char* kTables = "SELECT name AS v FROM sqlite_schema WHERE type = 'table'";
constexpr const char* kTablesAndViews = "SELECT name AS v FROM sqlite_schema WHERE type IN ('table', 'view')";
constexpr const char* kSchema = "SELECT sql AS v FROM sqlite_schema ORDER BY name";
constexpr const char* kVersion = "SELECT user_version AS v FROM pragma_user_version";

class Versions : public FixtureFiles {
protected:
    ~Versions() override { setBackupListener({}); }

    static void expectAllRows(const fs::path& original, const fs::path& file) {
        for (const std::string& name : namesIn(original, kTablesAndViews)) {
            const std::string rows = "SELECT " + rowText(original, name) + " AS v FROM " + name + " ORDER BY v";
            EXPECT_TRUE(query(original, rows) == query(file, rows)) << name;
        }
    }
};

TEST_F(Versions, EachMigrationHasAFixtureOfItsSchemaWithRowsInEveryTable) {
    const std::vector<std::string_view> migrations = builtInMigrations();
    for (std::size_t version = 1; version <= migrations.size(); ++version) {
        ASSERT_TRUE(fs::exists(fixture(version))) << "add " << fixture(version) << "; docs/development.md says how";
        const fs::path file = copyOfFixture("fixture.db", version);
        const fs::path fresh = at("fresh" + std::to_string(version));
        openSessionDatabase(fresh, std::span(migrations).first(version));
        EXPECT_EQ(query(file, kVersion), std::to_string(version));
        EXPECT_TRUE(query(file, kSchema) == query(fresh, kSchema)) << "migration " << version << " has changed";
        for (const std::string& table : namesIn(file, kTables)) {
            EXPECT_NE(query(file, "SELECT count(*) AS v FROM " + table), "0") << table << " of " << version;
        }
    }
}

TEST_F(Versions, EachFixtureOpensWhole) {
    for (std::size_t version = 1; version <= newestVersion(); ++version) {
        SCOPED_TRACE(version);
        const fs::path original = copyOfFixture("original.db", version);
        const fs::path file = copyOfFixture("sessions.db", version);
        const SessionReader reader(file);
        EXPECT_EQ(query(file, kVersion), std::to_string(newestVersion()));
        expectAllRows(original, file);

        std::map<std::string, std::size_t> read;
        for (const SessionSummary& summary : reader.sessions()) {
            for (const Point& point : reader.load(summary.id).points) {
                read["points"] += 1;
                read["ops"] += reader.ops(point.id).size();
                read["code"] += reader.code(point.id).size();
                read["stages"] += reader.pipeline(point.id).profile.stages.size();
                read["lanes"] += reader.pipeline(point.id).profile.events.size();
                read["functions"] += reader.pipeline(point.id).profile.functions.size();
                const PackedTimeline timeline = reader.timeline(point.id);
                read["timelines"] += !timeline.bytes.empty() && !unpack(timeline).lanes.empty() ? 1 : 0;
                for (const SampleSeries& series : reader.samples(point.id)) {
                    read["samples"] += series.timesNs.size();
                }
            }
        }
        EXPECT_GT(read["samples"], 0U);
        for (const auto& [view, count] : read) {
            EXPECT_EQ(query(file, "SELECT count(*) AS v FROM " + view), std::to_string(count)) << view;
        }
    }
}

TEST_F(Versions, AMigrationLeavesABackupAndSaysWhere) {
    std::vector<std::string> messages;
    setBackupListener([&](const std::string& message) { messages.push_back(message); });
    const fs::path file = copyOfFixture("sessions.db", 3);
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
    openSessionDatabase(file);
    openSessionDatabase(file);
    openSessionDatabase(at("new.db"));

    const fs::path backup = at("sessions.db.v3.backup");
    EXPECT_THAT(messages, ElementsAre(HasSubstr(backup.string())));
    EXPECT_THAT(files(), ElementsAre(Key("new.db"), Key("sessions.db"), Key("sessions.db.v3.backup")));
    EXPECT_EQ(fs::status(backup).permissions(), fs::status(file).permissions());
    EXPECT_EQ(query(backup, kVersion), "3");
    expectAllRows(copyOfFixture("original.db", 3), backup);
}

TEST_F(Versions, ABackupHasWhatIsStillInTheLogAndKeepsEarlierOnes) {
    writeFileAtomically(at("sessions.db.v2.backup"), "earlier");
    Database older(copyOfFixture("sessions.db", 2));
    older.execute("UPDATE session SET name = 'in the log'");
    openSessionDatabase(at("sessions.db"));
    EXPECT_EQ(readFile(at("sessions.db.v2.backup")), "earlier");
    EXPECT_EQ(query(at("sessions.db.v2-2.backup"), "SELECT DISTINCT name AS v FROM session"), "in the log");
}

TEST_F(Versions, AMigrationThatFailsLeavesNothingBehind) {
    const fs::path file = copyOfFixture("sessions.db");
    const auto before = files();
    std::vector<std::string_view> migrations = builtInMigrations();
    migrations.emplace_back("DELETE FROM session; this is not SQL");
    EXPECT_THROW(openSessionDatabase(file, migrations), RunError);
    EXPECT_EQ(files(), before);
}

TEST_F(Versions, SeveralProgramsMigrateOnceWhileAnOlderOneReads) {
    const fs::path file = copyOfFixture("sessions.db", 1);
    const std::string sessions = query(file, "SELECT count(*) AS v FROM session");
    {
        Database older(file);
        const Transaction snapshot(older, Transaction::Access::Read);
        Statement points(older, "SELECT * FROM points");
        ASSERT_TRUE(points.next());

        std::vector<std::future<std::size_t>> readers(4);
        for (std::future<std::size_t>& reader : readers) {
            reader = std::async(std::launch::async, [&] { return SessionReader(file).sessions().size(); });
        }
        for (std::future<std::size_t>& reader : readers) {
            EXPECT_EQ(std::to_string(reader.get()), sessions);
        }
        EXPECT_TRUE(points.next());
    }
    EXPECT_THAT(files(), ElementsAre(Key("sessions.db"), Key("sessions.db.v1.backup")));
}

} // namespace
} // namespace opscope
