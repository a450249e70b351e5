#include "tests/gui/window_test.h"

#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_view.h"

#include <QApplication>
#include <QListWidget>
#include <QMenu>
#include <QTest>
#include <QTreeWidget>
#include <QUndoStack>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Qt::KeyboardModifiers kControlShift = Qt::ControlModifier | Qt::ShiftModifier;

class Canvas : public WindowTest {
protected:
    void openChain() {
        open(R"json({"format": 1, "params": {"n": 3}, "nodes": [
            {"id": "x", "op": "fill", "shape": ["n", 2], "value": 1.5},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"],
                "nodes": [{"id": "z", "op": "expr", "text": "row * 2.0 + 1.0"}]}},
            {"id": "r", "op": "relu", "inputs": ["y"]}], "outputs": ["r"]})json");
        canvas().zoom(-2);
        canvas().setFocus();
    }

    /// There is no window manager to hand the focus back after a pop-up.
    void takeFocusBack() const {
        window().activateWindow();
        ASSERT_TRUE(waitUntil([this] { return window().isActiveWindow(); }));
    }

    void chooseOp(const QString& op) const {
        ASSERT_NE(QApplication::activePopupWidget(), nullptr);
        type(op);
        press(Qt::Key_Return);
        takeFocusBack();
    }

    /// Typed on the canvas.
    void quickAdd(const QString& op) const {
        type(op.left(1));
        chooseOp(op.mid(1));
    }

    void wireToTheOutputs() const {
        press(Qt::Key_J, Qt::ControlModifier);
        ASSERT_NE(QApplication::activePopupWidget(), nullptr);
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        takeFocusBack();
    }

    /// Runs what was built, undoes it to an empty canvas, and redoes it.
    void expectToRunUndoAndRedo() const {
        window().document().apply("Shorten the sweep",
                                  [](Workload& workload) { workload.sweep.front().values.resize(1); });
        const Workload built = workload();
        press(Qt::Key_R, Qt::ControlModifier);
        ASSERT_TRUE(waitForTheRun());
        ASSERT_EQ(message(), "") << formatWorkload(built);
        EXPECT_GE(window().results().session()->points.size(), 4U);
        for (const Point& point : window().results().session()->points) {
            EXPECT_EQ(point.status, PointStatus::Ok) << point.reason;
        }
        canvas().setFocus();
        const int steps = window().document().history().count();
        for (int step = 0; step < steps; ++step) {
            press(Qt::Key_Z, Qt::ControlModifier);
        }
        EXPECT_THAT(workload().graph.nodes, IsEmpty());
        for (int step = 0; step < steps; ++step) {
            press(Qt::Key_Z, kControlShift);
        }
        EXPECT_EQ(workload(), built);
    }

    void hover(QPoint point) const { QTest::mouseMove(window().windowHandle(), point); }
    QPoint belowAll() const { return onCanvas(canvas().canvas().contentBox().bottomLeft()) + QPoint(40, 12); }
    std::string formula(const std::string& path) const { return look(path).formula.toStdString(); }
    std::string hint() const { return canvas().hint().text.toStdString(); }
    const std::vector<std::string>& selection() const { return window().document().selection(); }
};

TEST_F(Canvas, BuildsAMapWithTheMouse) {
    press(Qt::Key_N, Qt::ControlModifier);
    addByTyping(at(canvas(), {120, 150}), "uniform");
    drag(at(Outlet{"", "x"}), at(Outlet{"", "x"}) + QPoint(60, 90));
    chooseOp("map");
    canvas().fit();
    doubleClick(titleOf("map1/z"));
    type("row - mean(row)");
    press(Qt::Key_Return);
    drag(at(Outlet{"", "map1"}), at(output("", 0)));
    EXPECT_EQ(formula("map1"), "map(x)");
    EXPECT_EQ(formula("map1/z"), "row - mean(row)");
    expectToRunUndoAndRedo();
}

TEST_F(Canvas, BuildsALoopWithTheKeyboard) {
    press(Qt::Key_N, Qt::ControlModifier);
    canvas().setFocus();
    quickAdd("uniform");
    quickAdd("expr");
    type(" * 0.5 + 1.0");
    press(Qt::Key_Return);
    wireToTheOutputs();
    press(Qt::Key_L, kControlShift);
    EXPECT_EQ(formula("loop/expr1"), "v * 0.5 + 1.0");
    expectToRunUndoAndRedo();
}

TEST_F(Canvas, BuildsAPipelineWithTheKeyboard) {
    press(Qt::Key_N, Qt::ControlModifier);
    canvas().setFocus();
    for (const char* op : {"range", "data.map", "prefetch", "collect"}) {
        quickAdd(op);
    }
    wireToTheOutputs();
    expectToRunUndoAndRedo();
}

TEST_F(Canvas, DragsANodeIntoABodyAndOutAgain) {
    openChain();
    drag(titleOf("r"), onCanvas(look("y").box.bottomLeft() + QPointF(40, -12)));
    EXPECT_EQ(formula("y/r"), "relu(z)");
    EXPECT_TRUE(look("y").box.contains(look("y/r").box));
    canvas().fit();
    canvas().zoom(-2);
    drag(titleOf("y/r"), belowAll());
    EXPECT_EQ(formula("r"), "relu(y)");
    EXPECT_THAT(workload().graph.outputs, ElementsAre("r"));
}

TEST_F(Canvas, EscapeCancelsADrag) {
    openChain();
    const QPoint start = titleOf("r");
    QTest::mousePress(window().windowHandle(), Qt::LeftButton, {}, start);
    hover(titleOf("y/z"));
    EXPECT_EQ(hint(), "into y, to run on each slice");
    press(Qt::Key_Escape);
    QTest::mouseRelease(window().windowHandle(), Qt::LeftButton, {}, titleOf("y/z"));
    EXPECT_FALSE(window().document().history().canUndo());
    EXPECT_EQ(canvas().canvas().nodeAt(look("r").box.center()), "r");
}

TEST_F(Canvas, CutsARubberBandsNodesAndPastesThemInAnotherWindow) {
    openChain();
    QWindow* handle = window().windowHandle();
    QTest::mousePress(handle, Qt::LeftButton, Qt::ShiftModifier, belowAll());
    hover(titleOf("y/z"));
    QTest::mouseRelease(handle, Qt::LeftButton, Qt::ShiftModifier, titleOf("y/z"));
    EXPECT_THAT(selection(), ElementsAre("x", "y"));
    press(Qt::Key_X, Qt::ControlModifier);
    EXPECT_EQ(workload().graph.nodes.size(), 1U);

    restart();
    open(R"({"format": 1, "nodes": [{"id": "x", "op": "const", "value": 1}], "outputs": ["x"]})");
    canvas().setFocus();
    press(Qt::Key_V, Qt::ControlModifier);
    EXPECT_EQ(formula("y"), "map(x2)");
    EXPECT_EQ(look("y").type, "float32[n, 2]");
    press(Qt::Key_D, Qt::ControlModifier);
    EXPECT_EQ(formula("y2"), "map(x3)");
}

TEST_F(Canvas, ShowsErrorsAndCompletionsWhileAFormulaIsTyped) {
    openChain();
    doubleClick(titleOf("y/z"));
    type("sq");
    EXPECT_THAT(look("y/z").problem.toStdString(), HasSubstr("sq"));
    EXPECT_EQ(find<QTreeWidget>("completions").currentItem()->text(0), "sqrt(");
    press(Qt::Key_Tab);
    type("row)");
    EXPECT_EQ(look("y/z").problem, "");
    EXPECT_FALSE(window().document().history().canUndo());
    press(Qt::Key_Return);
    EXPECT_EQ(formula("y/z"), "sqrt(row)");
    EXPECT_EQ(window().document().history().count(), 1);

    press(Qt::Key_Return);
    type("1 +");
    press(Qt::Key_Escape);
    EXPECT_EQ(formula("y/z"), "sqrt(row)");
}

TEST_F(Canvas, ShowsErrorsWhileAFieldOfTheInspectorIsTyped) {
    openChain();
    click(titleOf("x"));
    retype("attribute shape", "m, 2");
    EXPECT_THAT(look("x").problem.toStdString(), HasSubstr("'m'"));
    press(Qt::Key_Escape);
    EXPECT_EQ(look("x").problem, "");
    EXPECT_FALSE(window().document().history().canUndo());
}

TEST_F(Canvas, TheEditMenuCutsTextWhileAFieldHasTheCursor) {
    openChain();
    click(titleOf("x"));
    click("attribute shape");
    press(Qt::Key_A, Qt::ControlModifier);
    for (QAction* action : canvas().actions()) {
        if (action->shortcut() == QKeySequence::Cut) {
            action->trigger();
        }
    }
    EXPECT_EQ(find<QWidget>("attribute shape").property("text").toString(), "");
    EXPECT_NE(findNode(workload(), "x"), nullptr);
}

TEST_F(Canvas, WalksRenamesExpandsAndCollapsesByKeyboard) {
    openChain();
    press(Qt::Key_Right);
    press(Qt::Key_F2);
    type("data");
    press(Qt::Key_Return);
    EXPECT_EQ(formula("y"), "map(data)");
    press(Qt::Key_Right);
    press(Qt::Key_PageDown);
    press(Qt::Key_X, kControlShift);
    EXPECT_EQ(formula("y/z"), "add(mul1, 1.0)");
    press(Qt::Key_PageUp);
    press(Qt::Key_B, Qt::ControlModifier);
    EXPECT_EQ(canvas().canvas().lookOf("y/z"), nullptr);

    const int steps = window().document().history().count();
    const double top = look("y").box.top();
    press(Qt::Key_Down, Qt::ControlModifier);
    press(Qt::Key_Down, Qt::ControlModifier);
    EXPECT_GT(look("y").box.top(), top);
    EXPECT_EQ(window().document().history().count(), steps + 1);
    click(onCanvas(look("y").toggleArea().center()));
    EXPECT_NE(canvas().canvas().lookOf("y/z"), nullptr);
}

TEST_F(Canvas, KeepsNotesThatCanBeMovedAndDeleted) {
    openChain();
    hover(belowAll());
    press(Qt::Key_T, Qt::ControlModifier);
    type("<b>slow</b> here");
    press(Qt::Key_Return);
    const Note note = notesOf(workload()).at(0);
    EXPECT_EQ(note.text, "<b>slow</b> here");
    const QPoint grip = onCanvas({note.pos.x + 20, note.pos.y + 10});
    drag(grip, grip + QPoint(50, 0));
    EXPECT_GT(notesOf(workload()).at(0).pos.x, note.pos.x);
    click(grip + QPoint(50, 0));
    press(Qt::Key_Delete);
    EXPECT_THAT(notesOf(workload()), IsEmpty());
}

TEST_F(Canvas, RefusesAWrongDtypeAndOffersOnlyWhatFits) {
    open(R"({"format": 1, "nodes": [{"id": "k", "op": "const", "value": 3}, {"id": "x", "op": "const", "value": 1.0},
                                    {"id": "s", "op": "sqrt", "inputs": ["x"]}], "outputs": ["s"]})");
    canvas().zoom(-2);
    drag(at(Outlet{"", "k"}), at(port("s", 0)));
    EXPECT_THAT(message(), HasSubstr("int32"));
    EXPECT_EQ(formula("s"), "sqrt(x)");
    drag(at(Outlet{"", "k"}), belowAll());
    ASSERT_NE(QApplication::activePopupWidget(), nullptr);
    const auto* offered = QApplication::activePopupWidget()->findChild<QListWidget*>();
    EXPECT_THAT(offered->findItems("sqrt", Qt::MatchExactly), IsEmpty());
    chooseOp("arange");
    EXPECT_EQ(formula("arange1"), "arange(k)");
}

TEST_F(Canvas, PreviewsTheValuesOnAWire) {
    openChain();
    hover((at(Outlet{"y", "z"}) + at(output("y", 0))) / 2);
    ASSERT_TRUE(waitUntil([this] { return hint().find('\n') != std::string::npos; }));
    EXPECT_EQ(hint(), "z: float32[2]\nfirst slice\n\nfloat32[2]\n4  4");
    hover(belowAll());
    EXPECT_EQ(hint(), "");
}

TEST_F(Canvas, OutlinesFusedNodesUntilAnEditAndExportsThem) {
    openChain();
    press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(waitForTheRun());
    const std::vector<Point>& points = window().results().session()->points;
    window().results().selectPoint(std::ranges::find(points, "fused", &Point::strategy)->id);
    const auto outlines = [this] {
        std::vector<QRectF> boxes;
        for (const QGraphicsItem* item : canvas().canvas().items()) {
            if (dynamic_cast<const views::FusedOutlineItem*>(item) != nullptr) {
                boxes.push_back(item->boundingRect());
            }
        }
        return boxes;
    };
    ASSERT_EQ(outlines().size(), 1U);
    EXPECT_TRUE(outlines().front().contains(look("y/z").box | look("r").box));

    clickTab("Placement");
    click(titleOf("y/z"));
    std::vector<std::string> marked;
    for (const QTreeWidgetItem* row : find<QTreeWidget>("placement").selectedItems()) {
        marked.push_back(row->text(1).toStdString());
    }
    EXPECT_THAT(marked, testing::UnorderedElementsAre("mul", "add", "fused"));

    canvas().exportTo(pathTo("canvas.svg").toStdString());
    canvas().exportTo(pathTo("canvas.csv").toStdString());
    EXPECT_THAT(readFile(pathTo("canvas.svg").toStdString()), HasSubstr("fused: one kernel"));
    EXPECT_THAT(readFile(pathTo("canvas.csv").toStdString()), HasSubstr("y/z,expr,,row * 2.0 + 1.0,float32[2],cpu"));
    click(titleOf("r"));
    press(Qt::Key_Delete);
    EXPECT_THAT(outlines(), IsEmpty());
}

} // namespace
} // namespace opscope
