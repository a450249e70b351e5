#include "app/window/editor_tabs.h"
#include "app/window/lessons.h"
#include "app/window/welcome.h"
#include "tests/gui/stored_sweep.h"

#include <QAbstractButton>
#include <QApplication>
#include <QTest>

#include <set>

namespace opscope {
namespace {

class Welcoming : public StoredSweep {
protected:
    bool isWelcoming() const { return window().editors().currentWidget()->objectName() == "welcome"; }

    void greet() const {
        window().welcome().greet();
        settle();
    }

    void show() const {
        window().welcome().show();
        settle();
    }
};

TEST_F(Welcoming, OnlyAFirstStartIsGreetedUnlessTheUserAsksForMore) {
    greet();
    EXPECT_TRUE(isWelcoming());
    ASSERT_TRUE(window().close());
    restart();
    greet();
    EXPECT_FALSE(isWelcoming());
    EXPECT_TRUE(find<QWidget>("library dock").isVisible());

    press(Qt::Key_H, Qt::AltModifier);
    QTest::keyClick(QApplication::activePopupWidget(), 'w');
    activate(window());
    find<QAbstractButton>("welcome always").click();
    press(Qt::Key_Escape);
    EXPECT_FALSE(isWelcoming());
    restart();
    greet();
    EXPECT_TRUE(isWelcoming());
}

TEST_F(Welcoming, OneClickOnATemplateLeadsToAPlotWithItsFindings) {
    greet();
    click("template map");
    ASSERT_TRUE(waitUntil([this] { return window().results().point() != nullptr; }));
    window().runs().stop();
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(workload().name, "Scale and shift");
    EXPECT_EQ(window().editors().count(), 2);
    EXPECT_GT(find<QWidget>("plots").height(), 200);
    EXPECT_GT(find<QWidget>("findings").height(), 200);
    EXPECT_TRUE(find<QWidget>("headline").isVisible());
}

TEST_F(Welcoming, ATemplateNeitherReplacesEditsUnaskedNorRunsThem) {
    window().document().addNode("tanh");
    const Workload edited = workload();
    show();
    answerNextPrompt(QMessageBox::Cancel);
    click("template loop");
    EXPECT_TRUE(isWelcoming());
    EXPECT_EQ(workload(), edited);
    EXPECT_FALSE(window().runs().isRunning());
}

TEST_F(Welcoming, RecentFilesAndSessionsAreOffered) {
    openSweep("Scaling");
    open(R"({"format": 1, "name": "Mine", "nodes": [], "outputs": []})");
    show();
    click("recent session 1");
    EXPECT_EQ(workload().name, "Known");
    EXPECT_GT(find<QWidget>("plots").height(), 200);
    show();
    click("recent opened.json");
    EXPECT_EQ(workload().name, "Mine");
    EXPECT_FALSE(isWelcoming());
}

TEST_F(Welcoming, ALessonOpensBesideItsWorkload) {
    greet();
    const Lesson last = builtInLessons().back();
    click("lesson " + QString::fromStdString(last.key));
    ASSERT_TRUE(waitUntil([this] { return !isWelcoming(); }));
    EXPECT_TRUE(window().lessons().isOpen());
    EXPECT_TRUE(find<QWidget>("lesson dock").isVisible());
    EXPECT_EQ(workload().name, last.workload.name);
}

TEST_F(Welcoming, ARecordedSessionOpensAndIsStoredOnce) {
    for (int count = 0; count < 2; ++count) {
        show();
        click("recorded tensorflow-square");
        ASSERT_TRUE(waitUntil([this] { return !isWelcoming() || !message().empty(); }));
        ASSERT_NE(window().results().session(), nullptr) << message();
        EXPECT_TRUE(find<QWidget>("plots").isVisible());
    }
    EXPECT_EQ(window().results().reader().sessions().size(), 1U);
}

TEST_F(Welcoming, TheKeyboardReachesEveryOffer) {
    greet();
    const QList<QAbstractButton*> buttons = find<QWidget>("welcome").findChildren<QAbstractButton*>();
    std::set<const QWidget*> reached;
    for (qsizetype count = 0; count < buttons.size(); ++count) {
        QTest::keyClick(window().windowHandle(), Qt::Key_Tab);
        reached.insert(QApplication::focusWidget());
    }
    for (const QAbstractButton* button : buttons) {
        EXPECT_TRUE(reached.contains(button)) << button->objectName().toStdString();
    }
    EXPECT_EQ(window().size(), QSize(1366, 768));
}

} // namespace
} // namespace opscope
