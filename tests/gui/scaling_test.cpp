#include "tests/gui/stored_sweep.h"

#include "views/scaling/scaling_plots.h"
#include "views/scaling/winner_plot.h"

#include <QApplication>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QTreeWidget>
#include <QWheelEvent>

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ScalingTab : public StoredSweep {
protected:
    void SetUp() override {
        StoredSweep::SetUp();
        openSweep("Scaling");
    }

    views::ScalingPlots& plots() const { return find<views::ScalingPlots>(); }
    QPoint placeOf(PointId point) const { return plots().positionOf(point).value(); }
    std::string toolTipOf(PointId point) const { return plots().toolTipAt(placeOf(point)).toStdString(); }
};

TEST_F(ScalingTab, PointsAreSelectedByMouseAndByKeyboard) {
    click(at(plots(), placeOf(idOf("fused", 1))));
    EXPECT_EQ(selected(), idOf("fused", 1));
    press(Qt::Key_Right);
    EXPECT_EQ(selected(), idOf("fused", 16));
    press(Qt::Key_Down);
    EXPECT_EQ(selected(), idOf("graph", 16));
    press(Qt::Key_End);
    press(Qt::Key_Down);
    EXPECT_EQ(selected(), idOf("fused", 4096));
    EXPECT_THAT(plots().accessibleDescription().toStdString(),
                AllOf(HasSubstr("1 µs fixed + 0.125 ns per element"), HasSubstr("repaid after ≈ 750 calls")));
}

TEST_F(ScalingTab, TheSliceFollowsAPointChosenElsewhereAndShowsWhyItHasNoTime) {
    const PointId skipped = idOf("graph", 4096, 8);
    EXPECT_FALSE(plots().positionOf(skipped));
    window().results().selectPoint(idOf("fused", 1, 8));
    settle();
    EXPECT_EQ(find<QComboBox>("fixed w").currentText(), "w = 8");
    EXPECT_THAT(toolTipOf(skipped), HasSubstr("graph (skipped): over the <b>budget</b>"));
    click(at(plots(), placeOf(skipped)));
    EXPECT_EQ(selected(), skipped);
    chooseEntry("fixed w", "4");
    EXPECT_EQ(selected(), idOf("graph", 4096, 4));
}

TEST_F(ScalingTab, ListsChooseTheMeasureItsBaselineAndTheAxis) {
    chooseEntry("right", "speed-up");
    EXPECT_THAT(toolTipOf(idOf("fused", 4096)), HasSubstr("Speed-up over graph: 5.41×"));
    chooseEntry("baseline", "fused");
    EXPECT_THAT(toolTipOf(idOf("graph", 1)), HasSubstr("Speed-up over fused: 9.62×"));
    chooseEntry("right", "memory");
    chooseEntry("unit", "bytes");
    EXPECT_THAT(toolTipOf(idOf("fused", 256)), AllOf(HasSubstr(" at 4 KiB"), HasSubstr("Peak memory: 8 KiB")));
}

TEST_F(ScalingTab, ZoomsAndPans) {
    const QPoint small = placeOf(idOf("graph", 16));
    QWheelEvent turn(small, plots().mapToGlobal(small), {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&plots(), &turn);
    settle();
    EXPECT_NEAR(placeOf(idOf("graph", 16)).x(), small.x(), 2);
    EXPECT_FALSE(plots().positionOf(idOf("graph", 4096)));
    const PointId before = selected();
    drag(at(plots(), small), at(plots(), small - QPoint(30, 0)));
    EXPECT_NEAR(placeOf(idOf("graph", 16)).x(), small.x() - 30, 2);
    EXPECT_EQ(selected(), before);
    press(Qt::Key_End);
    EXPECT_TRUE(plots().positionOf(idOf("graph", 4096)));
    press(Qt::Key_0);
    EXPECT_EQ(placeOf(idOf("graph", 16)).x(), small.x());
}

TEST_F(ScalingTab, SeriesAreHiddenByTheirNameAndBroughtBackByTheMenu) {
    click(at(plots(), plots().positionOfName("graph").value()));
    EXPECT_FALSE(plots().positionOf(idOf("graph", 1)));
    EXPECT_TRUE(plots().positionOf(idOf("fused", 1)));
    EXPECT_EQ(find<QPushButton>("toggle").text(), "1 of 2 series");
    find<QPushButton>("toggle").menu()->actions().back()->trigger();
    settle();
    EXPECT_TRUE(plots().positionOf(idOf("graph", 1)));
}

TEST_F(ScalingTab, ListsCostsAndMapsWinners) {
    chooseEntry("show", "costs");
    const auto& table = find<QTreeWidget>("costs");
    EXPECT_THAT(table.topLevelItem(0)->text(1).toStdString(), StartsWith("100 ns"));
    EXPECT_THAT(table.topLevelItem(1)->text(6).toStdString(), HasSubstr("slower than the baseline"));
    click(at(*table.viewport(), table.visualItemRect(table.topLevelItem(1)).center()));
    EXPECT_EQ(selected(), idOf("fused", 16));

    chooseEntry("show", "winners");
    const auto& map = find<views::WinnerPlot>();
    EXPECT_THAT(map.toolTipAt(map.boxOf(2, 0).center()).toStdString(), HasSubstr("tied"));
    click(at(map, map.boxOf(0, 1).center().toPoint()));
    EXPECT_EQ(selected(), idOf("graph", 1, 8));
    press(Qt::Key_Right);
    press(Qt::Key_Right);
    EXPECT_EQ(selected(), idOf("fused", 256, 8));
}

TEST_F(ScalingTab, EveryChoiceReachesTheExport) {
    EXPECT_THAT(
        exported("scaling", "a.svg", {"left=throughput", "right=speed-up", "baseline=fused", "w=8", "unit=bytes"}),
        AllOf(HasSubstr("Throughput"), HasSubstr("Speed-up over fused"), HasSubstr("w = 8"), HasSubstr("input bytes"),
              HasSubstr("&lt;b&gt;budget")));
    EXPECT_THAT(exported("scaling", "b.svg", {"toggle=graph"}), AllOf(HasSubstr(">fused<"), Not(HasSubstr(">graph<"))));
    EXPECT_THAT(exported("scaling", "c.csv", {"axis=w", "n=4096"}),
                AllOf(HasSubstr(",4096,4,16384,elements,16384,ok,,false,16484,"), HasSubstr("skipped,over the")));
    EXPECT_THAT(exported("scaling", "d.svg", {"show=winners"}), AllOf(HasSubstr(">tie<"), HasSubstr("budget")));
    EXPECT_THAT(exported("scaling", "e.pdf", {"show=costs"}), StartsWith("%PDF"));
    EXPECT_THAT(exported("scaling", "f.png", {"left=speed"}), HasSubstr("speed-up"));
}

} // namespace
} // namespace opscope
