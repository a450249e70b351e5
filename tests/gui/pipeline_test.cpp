#include "tests/gui/window_test.h"

#include "engine/store/session_writer.h"
#include "engine/workload/workload_file.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/stage_flow.h"

#include <QApplication>
#include <QComboBox>
#include <QImage>
#include <QLabel>
#include <QProcess>
#include <QTreeWidget>
#include <QWheelEvent>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// The view goes by the nodes' paths alone.
constexpr const char* kNodes = R"({"format": 1, "outputs": ["y"], "nodes": [{"id": "r", "op": "uniform", "shape": [8]},
    {"id": "m", "op": "tanh", "inputs": ["r"]}, {"id": "y", "op": "sum", "inputs": ["m"]}]})";

/// A stored session whose first point has a pipeline with known times, and whose second has none.
class PipelineTab : public WindowTest {
protected:
    void openStoredSession() const {
        const Point graph{.strategy = "graph", .device = "cpu", .timeNs = Estimate{1e6, 1e6, 1e6}};
        Point fused = graph;
        fused.strategy = "fused";
        SessionWriter writer(pathTo("sessions.db").toStdString(),
                             {.workload = parseWorkload(kNodes), .points = {graph, fused}});
        writer.commit(
            0, graph, {}, {},
            {.profile =
                 {.stages =
                      {{.node = "y", .op = "data.collect", .elements = 8},
                       {.node = "m", .op = "data.map", .consumer = 0, .workers = 2, .elements = 8, .ownNs = 1.8e6},
                       {.node = "r", .op = "data.range", .consumer = 1, .elements = 8}},
                  .events = {{1, 1, StageState::Working, 0, 1e6}},
                  .functions = {{.node = "r", .calls = 4}}},
             .wallNs = 1e6,
             .lanesWallNs = 1e6});
        writer.commit(1, fused);
        writer.finish();
        window().workspace().openSession(writer.id());
        clickTab("Pipeline");
    }

    int exportTo(const char* name, const QStringList& more = {}) const {
        return QProcess::execute(programPath("opscope"), QStringList{"--db", pathTo("sessions.db"), "--session", "1",
                                                                     "--view", "pipeline", "--export", pathTo(name)} +
                                                             more);
    }
};

TEST_F(PipelineTab, SaysWhatToDoWhenItIsEmpty) {
    clickTab("Pipeline");
    EXPECT_THAT(find<QLabel>("empty").text().toStdString(), HasSubstr("Press Run"));
    openStoredSession();
    find<QComboBox>("point").setFocus();
    press(Qt::Key_Down);
    EXPECT_THAT(find<QLabel>("empty").text().toStdString(), HasSubstr("ran no stream"));
}

TEST_F(PipelineTab, SharesItsSelectionWithTheCanvas) {
    openStoredSession();
    auto& flow = find<views::StageFlow>();
    EXPECT_THAT(flow.accessibleDescription().toStdString(), HasSubstr("m is the bottleneck"));
    EXPECT_THAT(flow.toolTipAt(flow.cardOf(1).center()).toStdString(), AllOf(HasSubstr("8K/s"), HasSubstr("90%")));
    click(at(flow, flow.cardOf(1).center().toPoint()));
    EXPECT_THAT(window().document().selection(), ElementsAre("m"));
    press(Qt::Key_Right);
    EXPECT_THAT(window().document().selection(), ElementsAre("y"));
    window().document().selectOp({"r", "uniform"});
    EXPECT_THAT(flow.markedNodes(), ElementsAre("r"));
    EXPECT_EQ(find<QTreeWidget>("functions").selectedItems().size(), 1);
}

TEST_F(PipelineTab, LanesZoomAndPan) {
    openStoredSession();
    auto& lanes = find<views::LanesPlot>();
    const QPoint onEvent(lanes.width() / 2, 25);
    EXPECT_THAT(lanes.toolTipAt(onEvent).toStdString(), HasSubstr("m on worker 1"));
    QWheelEvent turn(onEvent, lanes.mapToGlobal(onEvent), {}, {0, 480}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&lanes, &turn);
    const views::LanesPlot::Range zoomed = lanes.range();
    EXPECT_LT(zoomed.lengthNs, 0.5e6);
    drag(at(lanes, onEvent), at(lanes, onEvent - QPoint(60, 0)));
    EXPECT_GT(lanes.range().startNs, zoomed.startNs);
    doubleClick(at(lanes, onEvent));
    EXPECT_EQ(lanes.range().lengthNs, 1e6);
}

TEST_F(PipelineTab, IsExportedFromTheWindowAndWithoutADisplay) {
    openStoredSession();
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).width(), 1000);
    ASSERT_EQ(exportTo("out.svg"), 0);
    EXPECT_THAT(readFile(pathTo("out.svg").toStdString()), AllOf(HasSubstr("bottleneck"), HasSubstr("CPU time")));
    ASSERT_EQ(exportTo("out.pdf"), 0);
    EXPECT_THAT(readFile(pathTo("out.pdf").toStdString()), testing::StartsWith("%PDF"));
    ASSERT_EQ(exportTo("out.csv", {"--point", "2", "--choose", "point=1"}), 0);
    EXPECT_THAT(readFile(pathTo("out.csv").toStdString()), HasSubstr("\nm,data.map,2,8,8000,1800000,"));
    EXPECT_EQ(exportTo("none.png", {"--choose", "point=2"}), 2);
}

} // namespace
} // namespace opscope
