#include "tests/gui/window_test.h"

#include "engine/edit/paths.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_view.h"

#include <QUndoStack>

namespace opscope {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class PipelineEditing : public WindowTest {
protected:
    /// To the right of the node before it, with everything in sight afterwards.
    void append(const std::string& before, const QString& op) const {
        canvas().zoom(-5);
        addByTyping(onCanvas(look(before).box.topRight() + QPointF(90, -40)), op);
        press(Qt::Key_L, Qt::ControlModifier);
    }

    std::string pathOf(const char* node) const {
        return std::get<std::string>(*findKey(findNode(workload(), node)->attributes, "path"));
    }

    bool isSound() const { return window().document().inspection().problems.empty(); }
};

TEST_F(PipelineEditing, BuildsAStreamFromAnEmptyCanvas) {
    press(Qt::Key_N, Qt::ControlModifier);
    addByTyping(at(canvas(), canvas().rect().center()), "range");
    append("range", "data.map");
    drag(at(Outlet{"", "range"}), at(port("map1", 0)));
    append("map1", "batch");
    drag(at(Outlet{"", "map1"}), titleOf("batch"));
    retype("attribute size", "4");
    press(Qt::Key_Return);
    click(titleOf("batch"));
    press(Qt::Key_L, Qt::ControlModifier);

    drag(at(Outlet{"", "batch"}), at(output("", 0)));
    EXPECT_THAT(message(), HasSubstr("data.collect"));
    EXPECT_THAT(workload().graph.outputs, IsEmpty());

    append("batch", "collect");
    drag(at(Outlet{"", "batch"}), at(port("collect", 0)));
    press(Qt::Key_L, Qt::ControlModifier);
    drag(at(Outlet{"", "collect"}), at(output("", 0)));
    EXPECT_TRUE(isSound()) << formatWorkload(workload());
    EXPECT_EQ(look("batch").formula, "batch(map1, size=4)");
    EXPECT_THAT(look("batch").type.toStdString(), HasSubstr("stream of (int64["));
    EXPECT_THAT(look("collect").type.toStdString(), HasSubstr("int64["));
}

TEST_F(PipelineEditing, FindsABrowsedFileAfterSavingElsewhereUndoingAndRunning) {
    std::filesystem::create_directory(pathTo("runs").toStdString());
    writeFileAtomically(pathTo("a.csv").toStdString(), "p,q\n1,2\n3,4\n");
    open(R"({"format": 1, "nodes": [{"id": "x", "op": "csv", "path": "none.csv"},
                                    {"id": "y", "op": "sum", "inputs": ["x"]}], "outputs": ["y"]})");
    click(titleOf("x"));
    chooseFileInNextDialog(pathTo("a.csv"));
    click("browse");
    EXPECT_EQ(pathOf("x"), "a.csv");
    retype("attribute columns", "q");
    press(Qt::Key_Return);
    EXPECT_EQ(look("x").type, "float32[2, 1]");

    chooseFileInNextDialog(pathTo("runs/copy.json"));
    window().workspace().saveAs();
    EXPECT_EQ(pathOf("x"), "../a.csv");
    EXPECT_EQ(loadWorkload(pathTo("runs/copy.json").toStdString()), workload());
    window().document().history().undo();
    EXPECT_EQ(pathOf("x"), "../a.csv");
    EXPECT_EQ(look("x").type, "float32[2, 2]");

    click("Run");
    ASSERT_TRUE(waitForTheRun());
    EXPECT_EQ(message(), "");
    EXPECT_TRUE(window().results().describes(workload()));
}

} // namespace
} // namespace opscope
