#include "tests/gui/stored_sweep.h"

#include "views/breakdown/samples_plot.h"
#include "views/breakdown/stack_bars.h"

#include <QImage>
#include <QLabel>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class BreakdownTab : public StoredSweep {
protected:
    views::StackBars& bars(const char* name) const { return find<views::StackBars>(name); }
    void clickPart(const char* name, std::size_t row, std::size_t part) const {
        click(at(bars(name), bars(name).boxOf(row, part).center().toPoint()));
    }
};

TEST_F(BreakdownTab, SaysWhatToDoWhenItIsEmpty) {
    clickTab("Breakdown");
    EXPECT_THAT(find<QLabel>("empty").text().toStdString(), HasSubstr("Press Run"));
}

TEST_F(BreakdownTab, AClickSelectsThePointAndTheOpEverywhere) {
    openSweep("Breakdown");
    clickPart("sizes", 2, 0);
    EXPECT_EQ(selected(), idOf("graph", 256));
    EXPECT_THAT(window().document().selection(), ElementsAre("y"));
    EXPECT_TRUE(window().document().isOpSelected({"y", "mul"}));
    EXPECT_TRUE(bars("strategies").isMarked(1, 0));
    EXPECT_FALSE(bars("strategies").isMarked(1, 1));

    clickPart("strategies", 1, 4);
    EXPECT_EQ(selected(), idOf("fused", 256));
    EXPECT_THAT(bars("sizes").toolTipAt(bars("sizes").boxOf(0, 4).center()).toStdString(),
                HasSubstr("unattributed: 100 ns (10%)"));
    press(Qt::Key_Up);
    press(Qt::Key_Right);
    EXPECT_EQ(selected(), idOf("graph", 256));
    EXPECT_TRUE(window().document().isOpSelected({"y", "add"}));

    window().document().select({"y"});
    EXPECT_TRUE(bars("sizes").isMarked(0, 0) && bars("sizes").isMarked(0, 1));
    EXPECT_FALSE(bars("sizes").isMarked(0, 2));
    press(Qt::Key_Escape);
    EXPECT_FALSE(bars("sizes").isMarked(0, 0));
}

TEST_F(BreakdownTab, ShowsTheSamplesByRoundAndBarsInTime) {
    openSweep("Breakdown");
    const auto& samples = find<views::SamplesPlot>("samples");
    EXPECT_EQ(samples.spread().count, 6);
    EXPECT_THAT(samples.toolTipAt(samples.rowOf(1).center()).toStdString(),
                AllOf(HasSubstr("Round 2, in process 72"), HasSubstr("Median: 164 ns")));
    chooseEntry("scale", "time");
    EXPECT_NEAR(bars("strategies").boxOf(0, 0).width() / bars("strategies").boxOf(1, 0).width(), 164.0 / 1008, 1e-6);
}

TEST_F(BreakdownTab, IsExported) {
    openSweep("Breakdown");
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).width(), 1000);
    const QString skipped = "point=" + QString::number(static_cast<qint64>(idOf("graph", 4096, 8)));
    EXPECT_THAT(exported("breakdown", "a.svg", {skipped, "axis=w"}),
                AllOf(HasSubstr("Across w"), HasSubstr("skipped: over the"), HasSubstr(">unattributed<")));
    EXPECT_THAT(exported("breakdown", "b.csv"),
                AllOf(HasSubstr("sizes,5,16,ok,164,dispatch,,dispatch,,,41,"), HasSubstr("samples,5,,,,,,,1,8,164,")));
}

} // namespace
} // namespace opscope
