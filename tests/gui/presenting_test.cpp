#include "app/window/dock.h"
#include "app/window/lessons.h"
#include "app/window/preferences.h"
#include "app/window/presentation.h"
#include "engine/edit/edits.h"
#include "tests/gui/stored_sweep.h"
#include "tests/lessons/sample_lesson.h"
#include "views/canvas/canvas_view.h"
#include "views/presenting/stage.h"
#include "views/replay/replay.h"

#include <QLabel>
#include <QPainterPath>
#include <QPushButton>

#include <set>

namespace opscope {
namespace {

using testing::HasSubstr;

class Presenting : public StoredSweep {
protected:
    views::Stage* stage() const { return window().presentation().stage(); }
    views::Replay& replay() const { return window().presentation().replay(); }

    void enter() const {
        press(Qt::Key_F11);
        ASSERT_NE(stage(), nullptr);
        activate(*stage());
    }

    void leave() const {
        press(Qt::Key_Escape);
        ASSERT_EQ(stage(), nullptr);
        activate(window());
    }

    std::vector<QRect> places() const {
        std::vector<QRect> all{window().geometry()};
        for (const QDockWidget* dock : window().findChildren<QDockWidget*>()) {
            const QWidget* content = static_cast<const Dock*>(dock)->content();
            all.push_back(content->isVisible() ? QRect(at(*content, {}), content->size()) : QRect());
        }
        return all;
    }

    /// Three rows cross to the host and back.
    void runCrossing() {
        ASSERT_TRUE(waitUntil([this] { return window().place().devices().isComplete(); }));
        open(R"({"format": 1, "outputs": ["y"], "nodes": [{"id": "x", "op": "uniform", "shape": [3, 4]},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["c"], "nodes": [
                {"id": "a", "op": "neg", "inputs": ["row"]}, {"id": "b", "op": "tanh", "inputs": ["a"], "device": "cpu"},
                {"id": "c", "op": "neg", "inputs": ["b"]}]}}]})");
        for (const char* chip : {"opencl:0", "cpu", "eager", "retrace", "vectorized", "fused"}) {
            find<QPushButton>(chip).click();
        }
        window().run();
        ASSERT_TRUE(waitForTheRun());
        ASSERT_EQ(message(), "");
    }

    std::string stepInWords() const { return find<QLabel>("replay step").text().toStdString(); }
};

TEST_F(Presenting, TheArrowsStepThroughTheViewsThatHaveSomethingAndThroughThePoints) {
    openSweep("Canvas");
    enter();
    EXPECT_TRUE(stage()->isFullScreen());
    QStringList titles{stage()->currentTitle()};
    for (int count = 0; count < 4; ++count) {
        press(Qt::Key_Right);
        titles += stage()->currentTitle();
    }
    // This sweep has no timeline.
    EXPECT_EQ(titles.join(' ').toStdString(), "Canvas Findings Scaling Breakdown Placement");
    press(Qt::Key_PageUp);
    EXPECT_EQ(stage()->currentTitle(), "Breakdown");
    press(Qt::Key_Down);
    EXPECT_EQ(selected(), idOf("fused", 16));
    press(Qt::Key_1, Qt::AltModifier);
    EXPECT_EQ(stage()->currentTitle(), "Scaling");
}

TEST_F(Presenting, TheArrowsStepThroughAnOpenLesson) {
    std::filesystem::create_directories(pathTo("course").toStdString());
    writeFileAtomically(pathTo("course/one.md").toStdString(), kSampleLesson);
    window().lessons().openFolderAt(pathTo("course"));
    settle();
    const QWidget* lesson = window().lessons().dock().content();
    enter();
    EXPECT_TRUE(stage()->page().isAncestorOf(lesson) && lesson->isVisible());
    press(Qt::Key_Right);
    ASSERT_TRUE(waitUntil([this] { return stage()->currentTitle() != "Canvas" || !message().empty(); }));
    EXPECT_EQ(message(), "");
    EXPECT_NE(window().results().point(), nullptr);
    leave();
    EXPECT_TRUE(window().isAncestorOf(lesson) && lesson->isVisible());
}

TEST_F(Presenting, MagnifiesToFillTheScreen) {
    enter();
    stage()->showNormal();
    stage()->resize(1920, 1080);
    settle();
    EXPECT_GT(stage()->magnification(), 1.9);
    EXPECT_NEAR(stage()->page().width() * stage()->magnification(), 1920, 2);
}

TEST_F(Presenting, LeavingGivesTheLayoutBackExactly) {
    openSweep("Placement");
    click("close library");
    const std::vector<QRect> before = places();
    const QByteArray state = window().saveState();
    enter();
    EXPECT_EQ(stage()->currentTitle(), "Placement");
    press(Qt::Key_Left);
    press(Qt::Key_1, Qt::AltModifier);
    leave();
    EXPECT_EQ(places(), before);
    EXPECT_EQ(window().saveState(), state);
}

TEST_F(Presenting, QuittingStoresTheWindowsOwnLayout) {
    openSweep("Placement");
    window().panels().store();
    const std::pair before(Preferences().geometry(), Preferences().docks());
    Preferences().setLayout({}, {});
    enter();
    press(Qt::Key_Left);
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_FALSE(window().isVisible());
    EXPECT_EQ(stage(), nullptr);
    EXPECT_EQ(std::pair(Preferences().geometry(), Preferences().docks()), before);
}

TEST_F(Presenting, TheReplayShowsEachRecordedCopyOnItsWire) {
    runCrossing();
    press(Qt::Key_F7);
    press(Qt::Key_Home);
    EXPECT_FALSE(replay().isPlaying());
    std::multiset<std::string> seen;
    for (std::size_t index = 0; index < replay().script().steps.size(); ++index, press(Qt::Key_Right)) {
        ASSERT_EQ(replay().index(), index);
        const ReplayOp& op = replay().script().ops[replay().current()->op];
        seen.insert(op.op.node + " " + replayTitle(op));
        EXPECT_THAT(stepInWords(), HasSubstr(replayTitle(op)));
        if (op.op.kind == "transfer") {
            EXPECT_FALSE(canvas().canvas().routeInto(op.wire.value_or(Inlet())).isEmpty());
        }
    }
    for (const char* step : {"y/a neg", "y/b download 16 B", "y/b tanh", "y/c upload 16 B", "y/c neg"}) {
        EXPECT_EQ(seen.count(step), 3U) << step << " among " << testing::PrintToString(seen);
    }

    enter();
    press(Qt::Key_Home);
    press(Qt::Key_Right);
    EXPECT_EQ(replay().index(), 1U);
    for (int count = 0; count < 5; ++count) {
        press(Qt::Key_Plus);
    }
    press(Qt::Key_Space);
    ASSERT_TRUE(waitUntil([this] { return !replay().isPlaying(); }));
    EXPECT_EQ(replay().index() + 1, replay().script().steps.size());
    leave();

    window().document().apply("Edit", [](Workload& edited) { setAttribute(edited, "x", "seed", std::int64_t{7}); });
    EXPECT_EQ(replay().current(), nullptr);
    EXPECT_THAT(stepInWords(), HasSubstr("edited since"));
}

TEST_F(Presenting, TheReplayInventsNothingForAPointWithoutATimeline) {
    press(Qt::Key_F7);
    EXPECT_THAT(stepInWords(), HasSubstr("Press Run"));
    openSweep("Canvas");
    press(Qt::Key_F7);
    EXPECT_EQ(replay().current(), nullptr);
    EXPECT_THAT(stepInWords(), HasSubstr("no recorded events"));
}

} // namespace
} // namespace opscope
