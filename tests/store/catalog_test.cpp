#include "engine/platform/files.h"
#include "engine/store/session_catalog.h"
#include "engine/store/session_labels.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_search.h"
#include "engine/store/session_writer.h"
#include "engine/workload/examples.h"
#include "tests/store/query.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>

#include <array>
#include <random>
#include <set>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

class Catalog : public testing::Test {
protected:
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }

    static Session plan(const std::string& name) {
        return {.summary = {.name = name, .notes = "first\r\nsecond", .tags = {"b", "A", "a"}},
                .workload = builtInExamples().front().workload,
                .points = {{.strategy = "graph", .device = "cpu", .data = "resident", .timeNs = Estimate{9, 8, 10}}}};
    }

    SessionId store(const std::string& name) const {
        const Session session = plan(name);
        SessionWriter writer(path(), session);
        writer.commit(0, session.points.front(), std::array{OpRecord{.node = "y", .op = "add", .kind = "kernel"}},
                      std::array{SampleSeries{.kind = "call", .timesNs = {9, 10}}});
        writer.finish();
        return writer.id();
    }

    /// Gives point 1 a row in each table of pipelines and recordings.
    void fillOtherTables() const {
        Database(path()).execute(R"(
            INSERT INTO stage VALUES (1, 0, 's', 'data.range', NULL, 0, 1, 4, 1, 0, 0, NULL, NULL);
            INSERT INTO stage_share VALUES (1, 0, 0, 0, 4, 1);
            INSERT INTO lane_event VALUES (1, 0, 0, 0, 'working', 0, 1);
            INSERT INTO function VALUES (1, 0, 'f', NULL, NULL, 1, 1, 1, 1, 1, 1, 1);
            INSERT INTO timeline VALUES (1, 0, 0, x'00');
            INSERT INTO code_text VALUES (1, 0, 'text', '[]');
            INSERT INTO listing VALUES (1, 0, 'plan', 'Plan', '', 'plan', 1);)");
    }

    /// "name=rows" for each object of the schema that the condition picks.
    Texts rowCounts(const std::string& condition) const {
        const Database database(path());
        Statement objects(database, "SELECT name FROM sqlite_schema WHERE " + condition);
        Texts counts;
        while (objects.next()) {
            const std::string name = objects.text("name");
            counts.push_back(name + "=" + query(path(), "SELECT count(*) AS v FROM " + name));
        }
        return counts;
    }

private:
    TemporaryFolder m_folder;
};

TEST_F(Catalog, KeepsNamesNotesAndTags) {
    const SessionId id = store("one");
    SessionCatalog catalog(path());
    EXPECT_EQ(catalog.summary(id).notes, "first\nsecond");
    EXPECT_THAT(catalog.summary(id).tags, ElementsAre("A", "b"));
    catalog.rename(id, "  x'); DROP TABLE session; -- ");
    catalog.setNotes(id, "größer");
    catalog.changeTags(std::array{id}, Texts{"c", "B"}, Texts{"a"});
    const SessionSummary summary = SessionReader(path()).load(id).summary;
    EXPECT_EQ(summary.name, "x'); DROP TABLE session; --");
    EXPECT_THAT(summary.tags, ElementsAre("b", "c"));
    EXPECT_EQ(query(path(), "SELECT notes || ' ' || tag AS v FROM sessions JOIN tags USING (session_id)"),
              "größer b,größer c");
}

TEST_F(Catalog, RefusesBadLabelsAndChangesNothing) {
    const SessionId id = store("one");
    SessionCatalog catalog(path());
    for (const auto& [name, cause] : std::vector<std::pair<std::string, std::string>>{{" ", "empty"},
                                                                                      {"12", "taken for an id"},
                                                                                      {"a\xff", "UTF-8"},
                                                                                      {"a\nb", "line break"},
                                                                                      {"a\x1b[2J", "control"},
                                                                                      {"a\xc2\x9b", "control"},
                                                                                      {std::string(201, 'a'), "200"}}) {
        EXPECT_THAT(inputErrorOf([&, &name = name] { catalog.rename(id, name); }), HasSubstr(cause));
    }
    EXPECT_THAT(inputErrorOf([&] { catalog.changeTags(std::array{id}, Texts{"ok", "a b"}, Texts{"b"}); }),
                HasSubstr("one word"));
    EXPECT_THAT(inputErrorOf([&] { splitTags(Texts{" ,"}); }), HasSubstr("empty"));
    EXPECT_EQ(catalog.summary(id).name, "one");
    EXPECT_THAT(catalog.summary(id).tags, ElementsAre("A", "b"));
}

TEST_F(Catalog, ADeletedSessionLeavesEveryViewAndComesBackWhole) {
    const std::array ids{store("one")};
    fillOtherTables();
    const Texts before = rowCounts("type = 'view'");
    EXPECT_THAT(before, testing::Each(testing::Not(testing::EndsWith("=0"))));
    SessionCatalog catalog(path());
    catalog.remove(ids);
    EXPECT_THAT(rowCounts("type = 'view'"), testing::Each(testing::EndsWith("=0")));
    const SessionReader reader(path());
    EXPECT_THAT(reader.sessions(), IsEmpty());
    EXPECT_THAT(inputErrorOf([&] { reader.find("one"); }), HasSubstr("opscope-cli restore 1"));
    EXPECT_THAT(inputErrorOf([&] { reader.load(ids[0]); }), HasSubstr("opscope-cli restore 1"));
    EXPECT_THAT(inputErrorOf([&] { catalog.rename(ids[0], "two"); }), HasSubstr("is deleted"));

    catalog.restore(catalog.lastRemoved());
    EXPECT_EQ(rowCounts("type = 'view'"), before);
    EXPECT_EQ(reader.load(reader.find("one")).points.at(0).id, PointId{1});
}

TEST_F(Catalog, PurgingLeavesNoRowAndFreesNoId) {
    const std::array ids{store("one")};
    fillOtherTables();
    SessionCatalog catalog(path());
    EXPECT_THAT(inputErrorOf([&] { catalog.purge(ids); }), HasSubstr("is not deleted"));
    catalog.remove(ids);
    catalog.purge(ids);
    EXPECT_THAT(rowCounts("type = 'table' AND name NOT LIKE 'sqlite%'"), testing::Each(testing::EndsWith("=0")));
    EXPECT_EQ(store("two"), SessionId{2});
}

TEST_F(Catalog, ANameMeansTheNewestOnItsShelf) {
    const SessionId older = store("same");
    const SessionId newer = store("same");
    SessionCatalog catalog(path());
    catalog.remove(std::array{newer});
    EXPECT_EQ(catalog.find("same", Shelf::Kept), older);
    EXPECT_EQ(catalog.find("same", Shelf::Deleted), newer);
}

TEST_F(Catalog, ARunningSessionStopsTheWholeDeletion) {
    const SessionId done = store("done");
    const SessionWriter running(path(), plan("running"));
    SessionCatalog catalog(path());
    EXPECT_THAT(inputErrorOf([&] { catalog.remove(std::array{done, running.id()}); }), HasSubstr("is running"));
    EXPECT_THAT(catalog.list(Shelf::Deleted), IsEmpty());
}

TEST_F(Catalog, RandomDeletionsAreUndoneLastFirst) {
    for (int count = 0; count < 8; ++count) {
        store("one");
    }
    SessionCatalog catalog(path());
    std::vector<std::vector<SessionId>> deletions;
    std::mt19937 random(6); // NOLINT(bugprone-random-generator-seed): the same cases each time
    for (int step = 0; step < 200; ++step) {
        std::set<SessionId> chosen;
        for (const SessionSummary& session : catalog.list(Shelf::Kept)) {
            if (random() % 5 == 0) {
                chosen.insert(session.id);
            }
        }
        if (!chosen.empty()) {
            catalog.remove(deletions.emplace_back(chosen.begin(), chosen.end()));
        } else if (!deletions.empty()) {
            ASSERT_EQ(catalog.lastRemoved(), deletions.back());
            catalog.restore(deletions.back());
            deletions.pop_back();
        }
        ASSERT_EQ(query(path(), "SELECT count(*) AS v FROM points"), std::to_string(catalog.list(Shelf::Kept).size()));
    }
}

TEST(SessionSearch, NeedsEveryWordInAnyCase) {
    const SessionSummary session{.id = SessionId{12},
                                 .name = "Größe 100%",
                                 .workload = "Row norm",
                                 .status = SessionStatus::Finished,
                                 .notes = "after the fix",
                                 .tags = {"Nightly"}};
    for (const char* text :
         {"", "GRÖ", "row FIX", "night", "tag:nightly", "tag:", "\"the fix\"", "0%", "id:12", "status:finished"}) {
        EXPECT_TRUE(SessionSearch(text).matches(session)) << text;
    }
    for (const char* text : {"row loop", "tag:night", "\"fix the\"", "r%m", "r_w", "id:1", "status:running", "\xff"}) {
        EXPECT_FALSE(SessionSearch(text).matches(session)) << text;
    }
}

} // namespace
} // namespace opscope
