#include "engine/store/session_catalog.h"
#include "engine/store/session_copier.h"
#include "engine/store/session_file.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "tests/store/fixture_files.h"
#include "tests/workload/input_error.h"

#include <array>
#include <future>

namespace opscope {
namespace {

namespace fs = std::filesystem;

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Key;

const Point kPoint{.strategy = "graph", .device = "cpu", .isProvisional = true};

class SessionFile : public FixtureFiles {
protected:
    fs::path here() const { return at("here.db"); }
    fs::path file() const { return at("one.opscope"); }

    static std::string count(const fs::path& database, const std::string& table) {
        return query(database, "SELECT count(*) AS v FROM " + table);
    }

    static void commitRound(SessionWriter& writer, int round, double ns) {
        writer.commit(0, kPoint, {}, std::array{SampleSeries{round, 7, "call", 1, {ns}}});
    }

    /// The message that the file is refused with, after which nothing may have changed.
    std::string refusal() const {
        const auto before = files();
        std::string message = inputErrorOf([&] { importSessionFile(here(), file()); });
        EXPECT_EQ(files(), before);
        return message;
    }
};

TEST_F(SessionFile, CarriesEveryRowOfEveryTable) {
    const fs::path source = copyOfFixture("source.db");
    Database(source).execute("UPDATE session SET deletion = NULL, writer = '', status = 'finished'");
    for (const std::string& id : namesIn(source, "SELECT id AS v FROM session ORDER BY id DESC")) {
        exportSessionFile(source, SessionId{std::stoll(id)}, file());
        EXPECT_EQ(count(file(), "session"), "1");
        EXPECT_EQ(count(file(), "ops"), count(source, "ops WHERE session_id = " + id));
        EXPECT_THAT(importSessionFile(here(), file()), ElementsAre(FieldsAre(testing::_, false, false, false, false)));
    }
    EXPECT_THAT(files(), ElementsAre(Key("here.db"), Key("one.opscope"), Key("source.db")));

    // The ids differ, since the sessions came in another order. The views show which rows belong together.
    for (const std::string& name :
         namesIn(source, "SELECT name AS v FROM sqlite_schema WHERE type IN ('table', 'view')")) {
        const std::string rows = "SELECT " + rowText(source, name, "*id") + " AS v FROM " + name + " ORDER BY v";
        EXPECT_TRUE(query(source, rows) == query(here(), rows)) << name;
    }
    const std::string linked = "SELECT uuid || strategy || params || text AS v FROM sessions JOIN points USING "
                               "(session_id) JOIN code USING (point_id) ORDER BY uuid, point_id, position";
    EXPECT_TRUE(query(source, linked) == query(here(), linked));
    EXPECT_EQ(count(here(), "pragma_foreign_key_check"), "0");
}

TEST_F(SessionFile, HoldsNothingOfOtherSessionsAndOpensAsADatabase) {
    const fs::path source = copyOfFixture("source.db");
    SessionCatalog(source).setNotes(SessionId{2}, "a private remark");
    exportSessionFile(source, SessionId{1}, file());
    EXPECT_TRUE(isSqliteFile(file()));
    EXPECT_EQ(readFile(file()).find("a private remark"), std::string::npos);
    EXPECT_EQ(query(file(), "SELECT freelist_count AS v FROM pragma_freelist_count"), "0");
    EXPECT_EQ(count(file(), "code_text WHERE id NOT IN (SELECT text_id FROM listing)"), "0");

    const auto before = files();
    EXPECT_EQ(SessionReader(file()).load(SessionId{1}).points.size(),
              SessionReader(source).load(SessionId{1}).points.size());
    EXPECT_EQ(files(), before);
}

TEST_F(SessionFile, ALaterTableOrColumnIsCopiedOrElseStopsTheCopy) {
    std::vector<std::string_view> migrations = builtInMigrations();
    migrations.emplace_back("ALTER TABLE op ADD COLUMN joules REAL DEFAULT 3; "
                            "CREATE TABLE meter (id INTEGER PRIMARY KEY, point_id REFERENCES point ON DELETE CASCADE); "
                            "CREATE TABLE reading (meter_id REFERENCES meter ON DELETE CASCADE, watts REAL)");
    Database from = openSessionDatabase(copyOfFixture("source.db"), migrations);
    from.execute("UPDATE op SET joules = 5; INSERT INTO meter VALUES (9, 1); INSERT INTO reading VALUES (9, 60)");
    const Database to = openSessionDatabase(here(), migrations);
    SessionCopier(tablesOf(to), from, to).copy(SessionId{1});
    EXPECT_EQ(query(here(), "SELECT DISTINCT joules AS v FROM op"), "5.0");
    EXPECT_EQ(query(here(), "SELECT id || ' ' || watts AS v FROM meter JOIN reading ON meter_id = id"), "1 60.0");

    for (const char* columns : {"point_id INTEGER", "point_id REFERENCES point"}) {
        from.execute(std::string("DROP TABLE IF EXISTS stray; CREATE TABLE stray (") + columns + ")");
        EXPECT_THAT([&] { SessionCopier(tablesOf(from), from, to); },
                    testing::ThrowsMessage<std::logic_error>(HasSubstr("'stray'")));
    }
}

TEST_F(SessionFile, ImportingAgainAddsNothingAndKeepsLabelsButRestores) {
    exportSessionFile(copyOfFixture("source.db"), SessionId{1}, file());
    const SessionId id = importSessionFile(here(), file()).at(0).id;
    SessionCatalog catalog(here());
    catalog.rename(id, "mine");
    EXPECT_THAT(importSessionFile(here(), file()), ElementsAre(FieldsAre(id, true, false, false, false)));
    catalog.remove(std::array{id});
    EXPECT_THAT(inputErrorOf([&] { exportSessionFile(here(), id, at("out")); }), HasSubstr("deleted"));
    EXPECT_THAT(importSessionFile(here(), file()), ElementsAre(FieldsAre(id, true, true, false, false)));
    EXPECT_EQ(query(here(), "SELECT name AS v FROM sessions"), "mine");
    EXPECT_EQ(count(here(), "sample"), count(file(), "sample"));
}

TEST_F(SessionFile, FurtherRoundsReplaceTheStoredOnesUnlessTheseWouldLoseAny) {
    SessionWriter writer(at("there.db"), {.summary = {.name = "theirs"}, .points = {kPoint}});
    commitRound(writer, 0, 100);
    exportSessionFile(at("there.db"), writer.id(), at("early"));
    EXPECT_EQ(query(at("early"), "SELECT status AS v FROM sessions"), "interrupted");
    EXPECT_THAT(importSessionFile(at("there.db"), at("early")),
                ElementsAre(FieldsAre(writer.id(), true, false, false, false)));
    commitRound(writer, 1, 101);
    writer.finish();
    exportSessionFile(at("there.db"), writer.id(), file());

    const SessionId id = importSessionFile(here(), at("early")).at(0).id;
    SessionCatalog(here()).rename(id, "mine");
    EXPECT_THAT(importSessionFile(here(), file()), ElementsAre(FieldsAre(id, true, false, true, false)));
    EXPECT_THAT(importSessionFile(here(), at("early")), ElementsAre(FieldsAre(id, true, false, false, false)));
    EXPECT_EQ(query(here(), "SELECT name || ' ' || status AS v FROM sessions"), "mine finished");
    EXPECT_EQ(query(here(), "SELECT ns AS v FROM samples"), "100.0,101.0");

    Database(at("early")).execute("INSERT INTO sample VALUES (1, 1, 'call', 0, 8, 1, 555)");
    EXPECT_THAT(importSessionFile(at("early"), file()), ElementsAre(FieldsAre(id, true, false, false, true)));
    EXPECT_EQ(query(at("early"), "SELECT ns AS v FROM samples"), "100.0,555.0");
}

TEST_F(SessionFile, AWholeDatabaseOfAnyVersionIsImportedAndStaysAsItWas) {
    for (std::size_t version = 1; version <= newestVersion(); ++version) {
        fs::remove(here());
        const std::size_t imported = importSessionFile(here(), copyOfFixture("one.opscope", version)).size();
        EXPECT_THAT(files(), ElementsAre(Key("here.db"), Key("one.opscope")));
        EXPECT_TRUE(readFile(file()) == readFile(fixture(version)));
        EXPECT_GT(imported, 1U);
        EXPECT_EQ(count(here(), "session"), std::to_string(imported));
        EXPECT_EQ(count(here(), "samples"), count(file(), "samples"));
        EXPECT_EQ(importSessionFile(here(), here()).size(), imported);
        EXPECT_EQ(count(here(), "session"), std::to_string(imported));
    }
}

TEST_F(SessionFile, TheFilesOwnTriggersAndViewsNeitherRunNorComeAlong) {
    Database(copyOfFixture("one.opscope", 1))
        .execute("CREATE TRIGGER wipe AFTER UPDATE ON session BEGIN DELETE FROM point; END; DROP VIEW points; "
                 "CREATE VIEW points AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT * FROM n");
    importSessionFile(here(), file());
    EXPECT_EQ(count(here(), "points"), count(file(), "point WHERE status NOTNULL"));
    EXPECT_EQ(count(here(), "sqlite_schema WHERE name = 'wipe'"), "0");

    Database(file()).execute("DROP TABLE sample; CREATE VIEW sample AS SELECT * FROM points");
    EXPECT_THAT(refusal(), HasSubstr("lacks the table 'sample'"));
}

TEST_F(SessionFile, ContentsThatCouldNotBeShownAreRefused) {
    for (const char* change :
         {"session SET workload = '{'", "session SET settings = '[]'", "session SET machine = ''",
          "session SET status = 'done'", "session SET origin = 'dream'", "session SET disturbances = '[{'",
          "point SET params = '3'", "point SET status = 'fine'", "point SET median_ns = 9e999",
          "sample SET ns = 'slow'", "timeline SET packed = x'0102'", "listing SET language = 'cobol'",
          "listing SET text_id = 99999", "code_text SET owners = '['", "lane_event SET stage = 99",
          "lane_event SET state = 'asleep'"}) {
        Database(copyOfFixture("one.opscope")).execute(std::string("UPDATE ") + change);
        EXPECT_THAT(refusal(), HasSubstr("one.opscope' holds a session that cannot be read")) << change;
    }
    openSessionDatabase(copyOfFixture("one.opscope")).execute("DELETE FROM session");
    EXPECT_THAT(refusal(), HasSubstr("holds no session"));
}

TEST_F(SessionFile, ExportNeverWritesOverADatabaseInUseNorLeavesAPart) {
    copyOfFixture("here.db");
    fs::create_symlink(here(), at("link"));
    fs::create_hard_link(here(), at("twin"));
    const auto before = files();
    for (const char* out : {"here.db", "./here.db", "link", "twin", "here.db-wal"}) {
        EXPECT_THAT(inputErrorOf([&] { exportSessionFile(here(), SessionId{1}, at(out)); }), HasSubstr("the database"));
    }
    EXPECT_THAT(inputErrorOf([&] { exportSessionFile(here(), SessionId{99}, file()); }), HasSubstr("no session"));
    EXPECT_THAT(inputErrorOf([&] { exportSessionFile(here(), SessionId{1}, at("no/folder")); }),
                HasSubstr("cannot write"));
    EXPECT_EQ(files(), before);

    const SessionWriter writer(at("busy.db"), Session{});
    EXPECT_THAT(inputErrorOf([&] { exportSessionFile(here(), SessionId{1}, at("busy.db")); }), HasSubstr("in use"));
}

TEST_F(SessionFile, OnlyASqliteFileIsTakenForOne) {
    writeFileAtomically(file(), R"({"traceEvents": []})");
    EXPECT_FALSE(isSqliteFile(file()) || isSqliteFile(at("missing")) || isSqliteFile(at(".")));
    fs::resize_file(copyOfFixture("one.opscope"), 20);
    EXPECT_TRUE(isSqliteFile(file()));
    EXPECT_THAT(files(), ElementsAre(Key("one.opscope")));
}

TEST_F(SessionFile, TwoImportsAndARunShareOneDatabase) {
    constexpr int kRounds = 100;
    copyOfFixture("one.opscope");
    std::array<std::future<std::size_t>, 2> imports;
    for (std::future<std::size_t>& import : imports) {
        import = std::async(std::launch::async, [&] { return importSessionFile(here(), file()).size(); });
    }
    SessionWriter writer(here(), {.points = {kPoint}});
    int rounds = 0;
    while (rounds < kRounds || imports[0].wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
        commitRound(writer, rounds++, 1);
    }
    const std::size_t imported = imports[0].get();
    EXPECT_EQ(imports[1].get(), imported);
    EXPECT_EQ(count(here(), "session"), std::to_string(imported + 1));
    EXPECT_EQ(std::stoi(count(here(), "samples")), std::stoi(count(file(), "samples")) + rounds);
}

} // namespace
} // namespace opscope
