#include "app/window/dock.h"
#include "app/window/lessons.h"
#include "engine/lessons/lesson_link.h"
#include "tests/gui/window_test.h"
#include "tests/lessons/sample_lesson.h"
#include "views/lessons/prose.h"
#include "views/results/view_table.h"
#include "views/state/framework_catalog.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QLabel>
#include <QScrollArea>
#include <QScrollBar>
#include <QTest>

namespace opscope {
namespace {

using testing::HasSubstr;
using views::Prose;

class LessonsTest : public WindowTest {
protected:
    void openSample(const std::string& text = kSampleLesson) const {
        std::filesystem::create_directories(pathTo("course").toStdString());
        writeFileAtomically(pathTo("course/1-one.md").toStdString(), text);
        writeFileAtomically(pathTo("course/2-two.md").toStdString(), sampleWith("# Squares", "# Second"));
        window().lessons().openFolderAt(pathTo("course"));
        settle();
    }

    std::string textOf(const QString& name) const {
        for (const Prose* prose : window().findChildren<Prose*>(name)) {
            if (prose->isVisible()) {
                return prose->toPlainText().toStdString();
            }
        }
        return "";
    }

    bool waitFor(const QString& name, const std::string& words) const {
        return waitUntil([&] { return textOf(name).find(words) != std::string::npos || !message().empty(); });
    }

    QScrollArea& scrollArea() const { return *window().lessons().dock().findChild<QScrollArea*>(); }
    std::string focused() const { return window().focusWidget()->objectName().toStdString(); }

    void clickLink(const QString& name, int index) const {
        auto& prose = find<Prose>(name);
        const QPoint place = prose.markLink(index).center() - QPoint(5, 0);
        scrollArea().ensureVisible(0, prose.mapTo(scrollArea().widget(), place).y());
        click(at(prose, place));
    }
};

TEST_F(LessonsTest, APredictionLeadsToAnExplainedPlotAndATry) {
    EXPECT_FALSE(window().lessons().dock().isVisible());
    EXPECT_FALSE(window().lessons().step(1));
    openSample(sampleWith("The loop ran", "[The loop](breakdown:whole) ran"));
    EXPECT_EQ(workload().name, "Square each element");
    clickLink("lesson question", 0);
    EXPECT_THAT(window().document().selection(), testing::ElementsAre("y"));

    click("choice 1");
    ASSERT_TRUE(waitFor("lesson explanation", "ran 16 kernels"));
    ASSERT_EQ(message(), "");
    EXPECT_EQ(find<QWidget>("verdict").findChildren<QLabel*>().back()->text(), "You predicted: The loop");
    EXPECT_EQ(find<QLabel>("claim").text(), "✓ One kernel a slice.");
    EXPECT_TRUE(window().results().describes(workload()));

    clickLink("lesson explanation", 0);
    EXPECT_EQ(window().results().point()->strategy, "vectorized");
    EXPECT_EQ(window().panels().current()->objectName(), "breakdown dock");

    clickLink("lesson try", 0);
    ASSERT_TRUE(waitFor("lesson try", "Now 32."));
    EXPECT_EQ(toJson(workload().params), toJson(Params{{"n", std::int64_t{32}}}));

    click("next lesson");
    EXPECT_EQ(find<QLabel>("lesson title").text(), "Second");
}

TEST_F(LessonsTest, StepsGoThroughTheRunAndTheLinksToTheNextLesson) {
    openSample();
    EXPECT_TRUE(window().lessons().step(1));
    ASSERT_TRUE(waitFor("lesson explanation", "kernels"));
    window().lessons().step(1);
    ASSERT_TRUE(waitFor("lesson try", "Now 32."));
    window().lessons().step(1);
    EXPECT_EQ(find<QLabel>("lesson title").text(), "Second");
    window().lessons().step(-1);
    EXPECT_EQ(find<QLabel>("lesson title").text(), "Squares");
}

TEST_F(LessonsTest, StoppingReturnsToTheQuestion) {
    openSample(sampleWith("rounds: 1", "rounds: 1000"));
    click("choice 2");
    click("stop lesson");
    ASSERT_TRUE(waitForTheRun());
    EXPECT_TRUE(waitUntil([this] { return find<QWidget>("choice 1").isEnabled(); }));
    EXPECT_EQ(textOf("lesson explanation"), "");
}

TEST_F(LessonsTest, OpeningAsksBeforeEditsAreLost) {
    window().document().addNode("add");
    const Workload edited = workload();
    answerNextPrompt(QMessageBox::Cancel);
    window().lessons().open("ragged");
    EXPECT_EQ(workload(), edited);
    EXPECT_FALSE(window().lessons().isOpen());
}

TEST_F(LessonsTest, AFaultyLessonIsToldAndTheOthersOpen) {
    openSample(sampleWith("rounds: 1", "rounds: many"));
    EXPECT_THAT(message(), HasSubstr("1-one.md: line 5"));
    EXPECT_EQ(find<QLabel>("lesson title").text(), "Second");
}

TEST_F(LessonsTest, MarkupStaysTextAndLoadsNothing) {
    Prose prose("<img src=\"/etc/hostname\"> <b>bold</b> ![a][i]\n\n[i]: :/icons/opscope.svg", 13);
    EXPECT_THAT(prose.toPlainText().toStdString(), HasSubstr("<b>bold</b>"));
    EXPECT_FALSE(prose.toHtml().contains("<img"));

    openSample(sampleWith("[the map](node:y).", "[this][f].\n\n[f]: file:///etc/hostname"));
    clickLink("lesson question", 0);
    EXPECT_THAT(message(), HasSubstr("Cannot follow the link"));
}

TEST_F(LessonsTest, TheTextFollowsTheFont) {
    openSample();
    const int before = find<Prose>("lesson question").height();
    const QFont usual = QApplication::font();
    QFont large = usual;
    large.setPixelSize(2 * usual.pixelSize());
    QApplication::setFont(large);
    settle();
    EXPECT_GT(find<Prose>("lesson question").height(), before * 3 / 2);
    QApplication::setFont(usual);
}

TEST_F(LessonsTest, ALinkCanLeadToEveryView) {
    for (const views::ViewEntry& view : views::resultViews()) {
        EXPECT_EQ(std::ranges::count(linkableViews(), std::string_view(view.name)), 1) << view.name;
    }
}

TEST_F(LessonsTest, TheKeyboardReachesTheChoices) {
    openSample(sampleWith("[the map](node:y)", "the map"));
    press(Qt::Key_Tab);
    press(Qt::Key_Tab);
    EXPECT_EQ(focused(), "choice 2");
}

TEST_F(LessonsTest, TheFocusStaysWhenTheFontChanges) {
    openSample();
    find<QWidget>("choice 2").setFocus();
    window().lessons().dock().content()->setFont(QFont("serif", 20));
    settle();
    EXPECT_EQ(focused(), "choice 2");
}

/// In place of opscope-cli: it finds TensorFlow only once it is told to, and its runs go on until they are stopped.
constexpr const char* kSlowToAnswer = R"(#!/bin/sh
case "$1" in
frameworks)
    until [ -e "$0.go" ]; do sleep 0.01; done
    echo '{"frameworks": [{"name": "tensorflow", "version": "2.19.0"}]}' ;;
lesson) echo "$*" >"$0.new"; mv "$0.new" "$0.log"; exec sleep 600 ;;
esac
)";

class LateFramework : public LessonsTest {
protected:
    void SetUp() override {
        LessonsTest::SetUp();
        restart(writeProgram("program", kSlowToAnswer));
    }

    void openOneThatWantsIt() const { openSample(sampleWith("rounds: 1", "frameworks: tensorflow/map_fn")); }

    void answer() const {
        writeFileAtomically(pathTo("program.go").toStdString(), "");
        ASSERT_TRUE(waitUntil([this] { return window().frameworks().isComplete(); }));
        settle();
    }
};

TEST_F(LateFramework, IsOfferedAndTheFocusStays) {
    openOneThatWantsIt();
    find<QWidget>("choice 2").setFocus();
    answer();
    EXPECT_EQ(find<QCheckBox>("live frameworks").text(), "Measure TensorFlow live (slower)");
    EXPECT_EQ(focused(), "choice 2");
    press(Qt::Key_Tab);
    press(Qt::Key_Tab);
    EXPECT_EQ(focused(), "live frameworks");
}

TEST_F(LateFramework, KeepsThePlaceInTheText) {
    std::string paragraphs;
    for (int count = 0; count < 60; ++count) {
        paragraphs += "More.\n\n";
    }
    openSample(sampleWith("Look at", paragraphs + "Look at"));
    scrollArea().verticalScrollBar()->setValue(100);
    answer();
    EXPECT_EQ(scrollArea().verticalScrollBar()->value(), 100);
    EXPECT_THROW(find<QCheckBox>("live frameworks"), std::runtime_error);
}

TEST_F(LateFramework, DoesNotSwallowAClick) {
    openOneThatWantsIt();
    const QPoint place = at(find<QWidget>("choice 1"), QPoint(10, 10));
    QTest::mousePress(window().windowHandle(), Qt::LeftButton, {}, place);
    answer();
    QTest::mouseRelease(window().windowHandle(), Qt::LeftButton, {}, place);
    EXPECT_TRUE(window().runs().isRunning());
}

TEST_F(LateFramework, IsNotMeasuredOnceTheOfferIsWithdrawn) {
    openOneThatWantsIt();
    answer();
    find<QCheckBox>("live frameworks").click();
    std::filesystem::remove(pathTo("program.go").toStdString());
    auto* askAnew = window().findChild<QAction*>("active python");
    emit askAnew->triggered();
    click("choice 1");
    const std::filesystem::path log = pathTo("program.log").toStdString();
    ASSERT_TRUE(waitUntil([&] { return std::filesystem::exists(log); }));
    EXPECT_THAT(readFile(log), testing::AllOf(HasSubstr("--run main"), testing::Not(HasSubstr("--frameworks"))));
}

TEST_F(LateFramework, FoundDuringARunIsOfferedAfterStop) {
    openOneThatWantsIt();
    click("choice 1");
    answer();
    click("stop lesson");
    ASSERT_TRUE(waitUntil([this] { return find<QWidget>("choice 1").isEnabled(); }));
    EXPECT_FALSE(find<QCheckBox>("live frameworks").isChecked());
}

} // namespace
} // namespace opscope
