#include "tests/gui/window_test.h"

#include "app/window/session_menu.h"
#include "engine/store/session_writer.h"
#include "engine/workload/workload_file.h"
#include "views/bars/run_bar.h"
#include "views/canvas/canvas_view.h"
#include "views/sessions/session_list.h"
#include "views/sessions/session_list_model.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTextEdit>

#include <array>
#include <random>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kWorkload = R"({"format": 1, "name": "Squares", "params": {"n": 8}, "outputs": ["y"],
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n"]}, {"id": "y", "op": "expr", "text": "x * x"}]})";

class Sessions : public WindowTest {
protected:
    std::filesystem::path database() const { return pathTo("sessions.db").toStdString(); }
    SessionCatalog catalog() const { return SessionCatalog(database()); }

    static Session plan(const std::string& name, std::vector<std::string> tags = {}) {
        return {
            .summary = {.name = name, .tags = std::move(tags)},
            .workload = parseWorkload(kWorkload),
            .settings = {{"strategies", JsonList{std::string("graph")}}, {"devices", JsonList{std::string("cuda:9")}}},
            .machine = {{"processor", std::string("<b>Z80</b>")}},
            .points = {{.strategy = "graph", .device = "cpu", .data = "resident", .timeNs = Estimate{9, 8, 10}}}};
    }

    SessionId store(const std::string& name, std::vector<std::string> tags = {}) const {
        const Session session = plan(name, std::move(tags));
        SessionWriter writer(database(), session);
        writer.commit(0, session.points.front());
        writer.finish();
        return writer.id();
    }

    void storeThree() const {
        store("alpha", {"nightly"});
        store("beta", {"nightly", "gpu"});
        store("gamma");
        clickTab("Sessions");
    }

    std::vector<std::string> rows() const {
        // A name is committed in one turn of the event loop, and listed in the next.
        settle();
        const QAbstractItemModel& model = *find<views::SessionList>().model();
        std::vector<std::string> names(static_cast<std::size_t>(model.rowCount()));
        for (int row = 0; std::string & name : names) {
            name = model.index(row++, 0).data().toString().toStdString();
        }
        return names;
    }

    std::string shown() const {
        const Session* session = window().results().session();
        return session != nullptr ? session->summary.name : "";
    }
    QAction& action(const QString& name) const { return *window().findChild<QAction*>(name); }
    std::string textOf(const QString& label) const { return find<QLabel>(label).text().toStdString(); }
};

TEST_F(Sessions, SearchNarrowsTheListAndTheKeyboardOpensAMatch) {
    storeThree();
    EXPECT_THAT(rows(), ElementsAre("gamma", "beta", "alpha"));
    clickTab("Examples");
    QTest::keyClick(window().windowHandle(), Qt::Key_F, Qt::ControlModifier | Qt::ShiftModifier);
    type("tag:NIGHTLY");
    EXPECT_THAT(rows(), ElementsAre("beta", "alpha"));
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    EXPECT_EQ(shown(), "") << "the arrows only select";
    press(Qt::Key_Return);
    EXPECT_EQ(shown(), "alpha");
    EXPECT_EQ(workload().name, "Squares");
    EXPECT_THAT(find<views::RunBar>().choices().strategies, ElementsAre("graph"));
    EXPECT_THAT(find<views::RunBar>().choices().devices, ElementsAre("cpu")) << "this machine lacks its device";
    EXPECT_THAT(textOf("session facts"), HasSubstr("&lt;b&gt;Z80"));
}

TEST_F(Sessions, AClickOpensOneAgainAfterAnotherThatTheSearchHides) {
    storeThree();
    retype("search Sessions", "alpha");
    clickEntry("Sessions", "alpha");
    window().results().show(SessionId{3});
    clickEntry("Sessions", "alpha");
    EXPECT_EQ(shown(), "alpha");
}

TEST_F(Sessions, NamesTagsAndNotesAreEditedInPlace) {
    storeThree();
    clickEntry("Sessions", "beta");
    press(Qt::Key_F2);
    type("42");
    press(Qt::Key_Return);
    EXPECT_THAT(message(), HasSubstr("taken for an id"));
    press(Qt::Key_F2);
    type("<i>best</i>");
    press(Qt::Key_Return);
    EXPECT_THAT(rows(), ElementsAre("gamma", "<i>best</i>", "alpha"));
    EXPECT_EQ(shown(), "<i>best</i>");

    retype("session tags", "gpu, fast  new");
    retype("session notes", "before the fix");
    clickEntry("Sessions", "gamma");
    const SessionSummary stored = catalog().summary(SessionId{2});
    EXPECT_THAT(stored.tags, ElementsAre("fast", "gpu", "new"));
    EXPECT_EQ(stored.notes, "before the fix");
    EXPECT_EQ(catalog().summary(SessionId{3}).notes, "");
    EXPECT_EQ(find<QTextEdit>("session notes").toPlainText().toStdString(), "");
}

TEST_F(Sessions, TaggingSeveralKeepsTheTagsThatOnlySomeHave) {
    storeThree();
    clickEntry("Sessions", "alpha");
    clickEntry("Sessions", "beta", Qt::ControlModifier);
    EXPECT_EQ(shown(), "alpha");
    EXPECT_EQ(find<QLineEdit>("session tags").text().toStdString(), "nightly");
    retype("session tags", "weekly");
    press(Qt::Key_Return);
    EXPECT_THAT(catalog().summary(SessionId{1}).tags, ElementsAre("weekly"));
    EXPECT_THAT(catalog().summary(SessionId{2}).tags, ElementsAre("gpu", "weekly"));
}

TEST_F(Sessions, TypingOutlastsAnotherProgramsWritesAndTheClosingOfTheWindow) {
    storeThree();
    clickEntry("Sessions", "beta");
    press(Qt::Key_F2);
    type("half");
    store("delta");
    ASSERT_TRUE(waitUntil([this] { return rows().size() == 4; }));
    type(" done");
    press(Qt::Key_Return);
    EXPECT_THAT(rows(), ElementsAre("delta", "gamma", "half done", "alpha"));
    retype("session notes", "last words");
    window().close();
    EXPECT_EQ(catalog().summary(SessionId{2}).notes, "last words");
}

TEST_F(Sessions, DeletingIsUndoneWithTheResultsOnShow) {
    storeThree();
    clickEntry("Sessions", "gamma");
    clickEntry("Sessions", "beta", Qt::ShiftModifier);
    press(Qt::Key_Delete);
    EXPECT_THAT(rows(), ElementsAre("alpha"));
    EXPECT_EQ(shown(), "");
    EXPECT_EQ(textOf("session notice"), "Deleted 2 sessions.");
    click("undo delete");
    EXPECT_THAT(rows(), ElementsAre("gamma", "beta", "alpha"));
    EXPECT_EQ(shown(), "gamma");

    clickEntry("Sessions", "alpha");
    press(Qt::Key_Delete);
    press(Qt::Key_Delete);
    EXPECT_THAT(rows(), ElementsAre("gamma", "beta")) << "a second press finds nothing selected";
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_THAT(rows(), ElementsAre("gamma", "beta", "alpha"));
    EXPECT_EQ(message(), "");
}

TEST_F(Sessions, DeletedOnesAreRestoredOrErasedAfterAQuestion) {
    storeThree();
    catalog().remove(std::array{SessionId{1}, SessionId{2}});
    ASSERT_TRUE(waitUntil([this] { return rows().size() == 1; }));
    click("deleted sessions");
    EXPECT_THAT(rows(), ElementsAre("beta", "alpha"));
    clickEntry("Sessions", "alpha");
    click("session restore");
    clickEntry("Sessions", "beta");
    answerNextPrompt(QMessageBox::Cancel);
    click("session purge");
    activate(window());
    EXPECT_THAT(rows(), ElementsAre("beta"));
    answerNextPrompt(QMessageBox::Discard);
    click("session purge");
    activate(window());
    EXPECT_THAT(catalog().list(Shelf::Deleted), IsEmpty());
    click("deleted sessions");
    EXPECT_THAT(rows(), ElementsAre("gamma", "alpha"));
}

TEST_F(Sessions, OneThatAnotherProgramIsWritingIsFollowedAndCannotBeDeleted) {
    const Session session = plan("live");
    SessionWriter writer(database(), session);
    clickTab("Sessions");
    clickEntry("Sessions", "live");
    press(Qt::Key_Delete);
    EXPECT_THAT(message(), HasSubstr("is running"));
    writer.commit(0, session.points.front());
    EXPECT_TRUE(waitUntil([this] { return window().results().session()->points.size() == 1; }));
    writer.finish();
    catalog().remove(std::array{writer.id()});
    EXPECT_TRUE(waitUntil([this] { return shown().empty() && rows().empty(); }));
}

TEST_F(Sessions, OpeningOneAsksBeforeEditsAreLost) {
    storeThree();
    window().document().addNode("tanh");
    const std::string edited = formatWorkload(workload());
    answerNextPrompt(QMessageBox::Cancel);
    clickEntry("Sessions", "beta");
    activate(window());
    EXPECT_EQ(formatWorkload(workload()), edited);
    EXPECT_EQ(shown(), "");
}

TEST_F(Sessions, DisturbancesShowInTheDetailsAndUnderTheResults) {
    storeThree();
    Database(database())
        .execute(R"(UPDATE session SET disturbances = '[{"kind": "power_saving", "text": "It dozed."}]' WHERE id = 1)");
    clickEntry("Sessions", "alpha");
    EXPECT_EQ(textOf("session disturbances"), "It dozed.");
    EXPECT_THAT(textOf("disturbances"), HasSubstr("power saving"));
    clickEntry("Sessions", "beta");
    EXPECT_THROW(textOf("disturbances"), std::runtime_error);
}

TEST_F(Sessions, AnExportedFileIsImportedByOpeningItAndABadOneIsRefused) {
    storeThree();
    clickEntry("Sessions", "beta");
    clickTab("Examples"); // The menu then applies to the session on show.
    canvas().setFocus();
    chooseFileInNextDialog(pathTo("beta.opscope"));
    action("export session").trigger();
    ASSERT_TRUE(waitUntil([this] { return !message().empty() || textOf("session notice").starts_with("Exported"); }));
    ASSERT_EQ(message(), "");
    window().sessions().remove({SessionId{2}});
    window().sessions().purge({SessionId{2}});
    clickTab("Examples");

    window().workspace().openFile(pathTo("beta.opscope"));
    ASSERT_TRUE(waitUntil([this] { return !message().empty() || shown() == "beta"; }));
    EXPECT_THAT(rows(), ElementsAre("beta", "gamma", "alpha"));
    EXPECT_THAT(window().results().session()->summary.tags, ElementsAre("gpu", "nightly"));

    open(R"({"traceEvents": [{"ph": )");
    ASSERT_TRUE(waitUntil([this] { return !message().empty(); }));
    EXPECT_THAT(message(), HasSubstr("Cannot import opened.json"));
    EXPECT_EQ(shown(), "beta");
}

TEST_F(Sessions, ARunIsResumedRepeatedAndCompared) {
    open(kWorkload);
    for (const char* strategy : {"eager", "retrace", "vectorized", "fused"}) {
        click(strategy);
    }
    clickTab("Sessions");
    press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(waitUntil([this] { return !shown().empty(); }));
    window().runs().stop();
    ASSERT_TRUE(waitForTheRun());
    ASSERT_EQ(window().results().session()->summary.status, SessionStatus::Interrupted);
    click("session resume");
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(window().results().session()->summary.status, SessionStatus::Finished);
    EXPECT_FALSE(action("resume").isEnabled());

    click("fused");
    click("session rerun");
    ASSERT_TRUE(waitForTheRun());
    ASSERT_EQ(message(), "");
    const Session& again = *window().results().session();
    EXPECT_EQ(again.summary.id, SessionId{2});
    EXPECT_EQ(again.points.size(), 1U) << "its own settings count, not the run bar's";

    EXPECT_FALSE(action("compare").isEnabled());
    find<views::SessionList>().setFocus();
    press(Qt::Key_Down);
    std::vector<SessionId> compared;
    QObject::connect(&window().sessionMenu(), &SessionMenu::compareWanted,
                     [&compared](const std::vector<SessionId>& sessions) { compared = sessions; });
    click("session compare");
    EXPECT_THAT(compared, ElementsAre(SessionId{1}, SessionId{2}));
}

TEST(SessionListModel, KeepsItsRowsAndIndexesRightThroughRandomChanges) {
    views::SessionListModel model;
    const QAbstractItemModelTester tester(&model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    std::mt19937 random(6); // NOLINT(bugprone-random-generator-seed): the same cases each time
    for (int round = 0; round < 100; ++round) {
        std::vector<std::pair<SessionId, QPersistentModelIndex>> held;
        held.reserve(static_cast<std::size_t>(model.rowCount()));
        for (int row = 0; row < model.rowCount(); ++row) {
            held.emplace_back(model.at(model.index(row)).id, model.index(row));
        }
        std::vector<SessionSummary> sessions;
        for (std::int64_t id = 12; id > 0; --id) {
            if (random() % 3 != 0) {
                sessions.push_back({.id = SessionId{id}});
            }
        }
        model.setSessions(sessions);
        ASSERT_EQ(model.rowCount(), std::ssize(sessions));
        for (int row = 0; const SessionSummary& session : sessions) {
            EXPECT_EQ(model.indexOf(session.id).row(), row++);
        }
        for (const auto& [id, index] : held) {
            EXPECT_EQ(index.row(), model.indexOf(id).row());
        }
    }
}

} // namespace
} // namespace opscope
