#include "tests/gui/window_test.h"

#include "engine/store/session_writer.h"
#include "engine/store/timeline_record.h"
#include "engine/workload/workload_file.h"
#include "views/timeline/timeline_plot.h"

#include <QApplication>
#include <QImage>
#include <QLabel>
#include <QProcess>
#include <QScrollBar>
#include <QWheelEvent>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kNodes = R"({"format": 1, "outputs": ["y"], "nodes": [{"id": "x", "op": "uniform", "shape": [8]},
    {"id": "m", "op": "tanh", "inputs": ["x"]}, {"id": "y", "op": "sum", "inputs": ["m"]}]})";

/// Rows 0 and 1: the caller launches two kernels, which the device then runs.
TimelineRecord twoKernels() {
    return {.ops = {{"m", "tanh", "launch", "cuda:0"},
                    {"y", "sum", "launch", "cuda:0"},
                    {"m", "tanh", "kernel", "cuda:0"},
                    {"y", "sum", "kernel", "cuda:0"}},
            .lanes = {{.name = "caller", .spans = {{0, 1000, 0, 1}, {1500, 1000, 1, 2}}},
                      {"cuda:0 kernels", LaneKind::Kernels, "cuda:0", {}, {{3000, 2000, 2, 1}, {5000, 2000, 3, 2}}}},
            .wallNs = 10'000};
}

/// Large enough to be laid out on another thread.
TimelineRecord cutLoop() {
    TimelineRecord record{.ops = {{"m", "tanh", "kernel", "cpu"}},
                          .lanes = {{.name = "caller", .cutAtNs = 3'000'000}},
                          .wallNs = 9'000'000,
                          .droppedSpans = 60'000};
    for (std::int64_t startNs = 0; startNs < 3'000'000; startNs += 100) {
        record.lanes[0].spans.push_back({startNs, 40});
    }
    return record;
}

class TimelineTab : public WindowTest {
protected:
    /// One point for each timeline, of which the first is selected.
    void openSessionOf(const std::vector<PackedTimeline>& timelines) const {
        const Point point{.strategy = "graph", .device = "cpu", .timeNs = Estimate{5e3, 5e3, 5e3}};
        SessionWriter writer(pathTo("sessions.db").toStdString(),
                             {.workload = parseWorkload(kNodes), .points = std::vector(timelines.size(), point)});
        for (std::size_t index = 0; index < timelines.size(); ++index) {
            writer.commit(index, point, {}, {}, {}, {timelines[index]});
        }
        writer.finish();
        window().workspace().openSession(writer.id());
        window().results().selectPoint(PointId{1});
        clickTab("Timeline");
    }

    views::TimelinePlot& plot() const { return find<views::TimelinePlot>(); }
    QPoint onPlot(QPointF position) const { return at(*plot().viewport(), position.toPoint()); }
    QPointF middleOf(SpanRef ref) const { return plot().places().span(ref).center(); }
    std::string emptyText() const { return find<QLabel>("empty").text().toStdString(); }

    int exportTo(const char* name, const char* point) const {
        return QProcess::execute(programPath("opscope"), {"--db", pathTo("sessions.db"), "--session", "1", "--view",
                                                          "timeline", "--point", point, "--export", pathTo(name)});
    }
};

TEST_F(TimelineTab, SaysWhyItIsEmpty) {
    clickTab("Timeline");
    EXPECT_THAT(emptyText(), HasSubstr("Press Run"));
    openSessionOf({{}, {.bytes = "garbage"}, pack({})});
    EXPECT_THAT(emptyText(), HasSubstr("stored without a timeline"));
    window().results().selectPoint(PointId{2});
    EXPECT_THAT(emptyText(), HasSubstr("damaged"));
    window().results().selectPoint(PointId{3});
    EXPECT_THAT(emptyText(), HasSubstr("no events"));
    EXPECT_EQ(exportTo("none.png", "1"), 2);
}

TEST_F(TimelineTab, SharesItsSelection) {
    openSessionOf({pack(twoKernels())});
    EXPECT_THAT(plot().toolTipAt(middleOf({1, 0})).toStdString(),
                AllOf(HasSubstr("m: tanh"), HasSubstr("started 3 µs after caller")));
    click(onPlot(middleOf({1, 0})));
    EXPECT_THAT(window().document().selection(), ElementsAre("m"));
    EXPECT_THAT(plot().painter().marks(), ElementsAre(true, false, true, false));

    press(Qt::Key_N);
    EXPECT_TRUE(window().document().isOpSelected({"y", "sum"}));
    press(Qt::Key_Up);
    EXPECT_EQ(plot().current(), (SpanRef{0, 1}));

    click(titleOf("m"));
    EXPECT_THAT(plot().painter().marks(), ElementsAre(true, false, true, false));
    EXPECT_FALSE(plot().current());
    click(onPlot({plot().places().xOf(9000), middleOf({1, 0}).y()}));
    EXPECT_FALSE(window().document().hasSelection());
}

TEST_F(TimelineTab, ZoomsAndPansWithTheMouse) {
    openSessionOf({pack(twoKernels())});
    const QPointF pointer = middleOf({1, 0});
    QWheelEvent turn(pointer, plot().viewport()->mapToGlobal(pointer), {}, {0, 480}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(plot().viewport(), &turn);
    EXPECT_LT(plot().range().lengthNs, 5000);
    EXPECT_NEAR(plot().places().nsAt(pointer.x()), 4000, 1);

    drag(onPlot(pointer), onPlot(pointer - QPointF(60, 0)));
    EXPECT_NEAR(plot().places().xOf(4000), pointer.x() - 60, 1);
    EXPECT_FALSE(window().document().hasSelection());

    const TimeRange zoomed = plot().range();
    window().results().reload();
    EXPECT_EQ(plot().range().startNs, zoomed.startNs) << "a run's progress must not undo the zoom";
    plot().horizontalScrollBar()->triggerAction(QAbstractSlider::SliderToMinimum);
    EXPECT_EQ(plot().range().startNs, 0);

    click("timeline fit");
    drag(onPlot({plot().places().xOf(2000), 8}), onPlot({plot().places().xOf(6000), 8}));
    EXPECT_NEAR(plot().range().startNs, 2000, 30);
    EXPECT_NEAR(plot().range().lengthNs, 4000, 30);
}

TEST_F(TimelineTab, ZoomsAndPansWithTheKeyboard) {
    openSessionOf({pack(twoKernels())});
    plot().setFocus();
    press(Qt::Key_W);
    const TimeRange zoomed = plot().range();
    EXPECT_LT(zoomed.lengthNs, 10'000);
    press(Qt::Key_Right);
    EXPECT_GT(plot().range().startNs, zoomed.startNs);
    press(Qt::Key_Down);
    press(Qt::Key_F);
    EXPECT_EQ(plot().range().startNs, 1000);
    EXPECT_EQ(plot().range().lengthNs, 2000);
    press(Qt::Key_Home);
    press(Qt::Key_Left);
    EXPECT_EQ(plot().range().startNs, 0);
    EXPECT_EQ(plot().range().lengthNs, 10'000);
}

TEST_F(TimelineTab, LoadsALargeOneAsideAndSaysWhereItWasCut) {
    openSessionOf({pack(twoKernels()), pack(cutLoop())});
    const views::TimelinePlot& shown = plot();
    window().results().selectPoint(PointId{2});
    ASSERT_TRUE(waitUntil([&] { return shown.isVisible() && shown.range().lengthNs > 10'000; }));
    EXPECT_THAT(shown.accessibleDescription().toStdString(), AllOf(HasSubstr("30,000 events"), HasSubstr("90,000")));
    EXPECT_LT(shown.range().lengthNs, 4e6);
}

TEST_F(TimelineTab, IsExportedFromTheWindowAndWithoutADisplay) {
    openSessionOf({pack(twoKernels()), pack(cutLoop())});
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).width(), 1000);
    ASSERT_EQ(exportTo("out.svg", "2"), 0);
    EXPECT_THAT(readFile(pathTo("out.svg").toStdString()), AllOf(HasSubstr("caller"), HasSubstr("not kept")));
    ASSERT_EQ(exportTo("out.pdf", "1"), 0);
    EXPECT_THAT(readFile(pathTo("out.pdf").toStdString()), testing::StartsWith("%PDF"));
    ASSERT_EQ(exportTo("out.csv", "1"), 0);
    EXPECT_THAT(readFile(pathTo("out.csv").toStdString()),
                HasSubstr("cuda:0 kernels,0,y,sum,kernel,cuda:0,5000,2000,2"));
}

} // namespace
} // namespace opscope
