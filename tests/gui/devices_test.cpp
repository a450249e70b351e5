#include "tests/gui/window_test.h"

#include "engine/edit/paths.h"
#include "views/bars/run_bar.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/canvas_view.h"
#include "views/scaling/scaling_plots.h"
#include "views/theme/colours.h"

#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QTreeWidget>

namespace opscope {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kHostWork = R"json({"format": 1, "params": {"n": 3}, "sweep": {"n": [3]}, "outputs": ["y"],
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", 4]},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["c"], "nodes": [
            {"id": "a", "op": "neg", "inputs": ["row"]},
            {"id": "b", "op": "tanh", "inputs": ["a"], "device": "cpu"},
            {"id": "c", "op": "neg", "inputs": ["b"]}]}}]})json";

std::string joined(const QStringList& names) {
    return names.join(',').toStdString();
}

class Devices : public WindowTest {
protected:
    void waitForTheList() const {
        ASSERT_TRUE(waitUntil([this] { return window().place().devices().isComplete(); }));
        settle();
    }

    /// In place of opscope-cli, a script that lists the host and four accelerators with graphs.
    void restartWithFourAccelerators() {
        std::string devices = R"({"name": "cpu", "kind": "cpu", "strategies": ["eager", "graph"]})";
        for (const std::string number : {"0", "1", "2", "3"}) {
            devices +=
                R"(, {"name": "cuda:)" + number + R"(", "kind": "gpu", "strategies": ["eager", "graph", "replay"]})";
        }
        restart(writeProgram("lister", "#!/bin/sh\necho '{\"devices\": [" + devices + "]}'\n"));
        waitForTheList();
    }

    bool isInSight(const QString& name) const { return window().findChild<QWidget*>(name)->isVisible(); }
    views::RunChoices choices() const { return find<views::RunBar>().choices(); }

    std::vector<std::string> copyLabels() const {
        std::vector<std::string> labels;
        for (const QGraphicsItem* item : canvas().canvas().items()) {
            if (const auto* label = dynamic_cast<const views::CopiesItem*>(item)) {
                labels.push_back(label->text().toStdString());
            }
        }
        return labels;
    }
};

TEST_F(Devices, TheToolbarOffersWhatAppliesOnTheChosenDevices) {
    restartWithFourAccelerators();
    EXPECT_FALSE(isInSight("replay") || isInSight("cuda:3"));
    click("cuda:0");
    click("host");
    EXPECT_TRUE(isInSight("replay"));
    EXPECT_EQ(joined(choices().devices) + " " + joined(choices().dataModes), "cpu,cuda:0 resident,host");
    EXPECT_EQ(joined(choices().strategies), "");

    click("eager");
    click("graph");
    EXPECT_EQ(joined(choices().strategies), "replay");
    click("cuda:0");
    EXPECT_EQ(joined(choices().strategies), "eager");

    find<QPushButton>("More").menu()->actions().back()->trigger();
    settle();
    EXPECT_EQ(joined(choices().devices), "cpu,cuda:3");
    EXPECT_TRUE(isInSight("cuda:3"));
    EXPECT_LE(window().minimumSizeHint().width(), 1366 - 8);
    EXPECT_LE(window().minimumSizeHint().height(), 768 - 100);
}

TEST_F(Devices, TheInspectorOffersThem) {
    restartWithFourAccelerators();
    open(kHostWork);
    click(titleOf("y/a"));
    find<QComboBox>("device").setFocus();
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    EXPECT_EQ(toJson(findNode(workload(), "y/a")->attributes), toJson(parseJson(R"({"device": "cuda:0"})")));
}

TEST_F(Devices, WithoutAnAnswerTheHostIsOffered) {
    restart(pathTo("absent"));
    waitForTheList();
    EXPECT_EQ(joined(window().place().devices().names()), "cpu");
    EXPECT_THAT(joined(window().place().devices().shortfalls()), HasSubstr("could not be listed"));
    EXPECT_FALSE(isInSight("host"));
}

TEST_F(Devices, ARunOnBothShowsBadgesCopiesAndTwoCurves) {
    waitForTheList();
    if (!window().place().devices().names().contains("opencl:0")) {
        GTEST_SKIP() << "there is no OpenCL device; PoCL provides one";
    }
    open(kHostWork);
    for (const char* chip : {"opencl:0", "eager", "retrace", "vectorized", "fused", "Run"}) {
        click(chip);
    }
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(message(), "");
    const std::vector<Point> points = window().results().session()->points;
    ASSERT_EQ(points.size(), 2U);
    for (const Point& point : points) {
        EXPECT_TRUE(find<views::ScalingPlots>().positionOf(point.id)) << point.device << point.reason;
    }

    EXPECT_EQ(joined({look("y/a").device, look("y/b").device}), "opencl:0,cpu");
    EXPECT_NE(views::deviceColour("opencl:0"), views::deviceColour("cpu"));
    EXPECT_THAT(copyLabels(), ElementsAre("3 copies", "3 copies"));
    clickTab("Placement");
    std::vector<std::string> rows;
    for (QTreeWidgetItemIterator row(&find<QTreeWidget>("placement")); *row != nullptr; ++row) {
        rows.push_back(joined({(*row)->text(0), (*row)->text(1), (*row)->text(5), (*row)->text(7)}));
    }
    EXPECT_THAT(rows,
                AllOf(Contains("y/b,download,the value of y/a,48 B"), Contains("y/c,upload,the value of y/b,48 B")));

    window().results().selectPoint(points.front().id);
    settle();
    EXPECT_THAT(copyLabels(), testing::IsEmpty());
}

} // namespace
} // namespace opscope
