#include "tests/gui/window_test.h"

#include "engine/edit/paths.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/canvas_view.h"
#include "views/canvas/wire_routes.h"
#include "views/library/node_palette.h"
#include "views/plot/plot_labels.h"

#include <QAbstractButton>
#include <QCoreApplication>
#include <QDropEvent>
#include <QListWidget>
#include <QMessageBox>
#include <QMimeData>
#include <QUndoStack>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// These start on the first example: x, and the map y round the formula z.
class Editing : public WindowTest {
protected:
    std::string formula(const std::string& path) const { return look(path).formula.toStdString(); }
    std::string problem(const std::string& path) const { return look(path).problem.toStdString(); }
};

TEST_F(Editing, OpensOnTheFirstExampleWithItsTypes) {
    EXPECT_EQ(workload().name, builtInExamples().front().workload.name);
    EXPECT_THAT(look("x").type.toStdString(), HasSubstr("float32["));
    EXPECT_TRUE(look("y").box.contains(look("y/z").box));
    EXPECT_FALSE(window().isWindowModified());
}

TEST_F(Editing, UndoesAndRedoesEveryKindOfEdit) {
    std::vector<Workload> states{workload()};
    const auto record = [&] {
        EXPECT_NE(workload(), states.back()) << "edit " << states.size();
        states.push_back(workload());
    };
    drag(titleOf("x"), titleOf("x") + QPoint(10, 30));
    record();
    addByTyping(titleOf("x") + QPoint(0, -90), "relu");
    record();
    drag(at(Outlet{"", "x"}), at(port("relu1", 0)));
    record();
    drag(at(port("y", 0)), titleOf("y"));
    record();
    click(titleOf("y/z"));
    retype("id", "centred");
    press(Qt::Key_Return);
    record();
    EXPECT_THAT(findGraph(workload(), "y")->outputs, ElementsAre("centred"));
    click(titleOf("y"));
    press(Qt::Key_Delete);
    record();

    for (std::size_t index = states.size() - 1; index-- > 0;) {
        press(Qt::Key_Z, Qt::ControlModifier);
        EXPECT_EQ(workload(), states[index]) << index;
    }
    EXPECT_FALSE(window().isWindowModified());
    for (std::size_t index = 1; index < states.size(); ++index) {
        press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        EXPECT_EQ(workload(), states[index]) << index;
    }
}

TEST_F(Editing, MarksAFaultyNodeAndKeepsTheText) {
    doubleClick(titleOf("y/z"));
    type("rwo * 2.0");
    click("Run");
    EXPECT_FALSE(window().runs().isRunning());
    EXPECT_EQ(formula("y/z"), "rwo * 2.0");
    EXPECT_THAT(problem("y/z"), HasSubstr("did you mean 'row'"));
    EXPECT_THAT(message(), HasSubstr("y/z"));

    drag(at(Outlet{"y", "row"}), at(port("y/z", 0)));
    EXPECT_EQ(formula("y/z"), "row * 2.0");
    EXPECT_EQ(problem("y/z"), "");
    EXPECT_EQ(message(), "");
}

TEST_F(Editing, RefusesAWireOutOfABodyWithTheReason) {
    const Workload before = workload();
    drag(at(Outlet{"y", "z"}), at(output("", 1)));
    EXPECT_THAT(message(), HasSubstr("only inside 'y'"));
    EXPECT_EQ(workload(), before);
}

TEST_F(Editing, DeletesAWireThatIsClicked) {
    click((at(Outlet{"", "x"}) + at(port("y", 0))) / 2);
    press(Qt::Key_Delete);
    EXPECT_EQ(formula("y"), "map(?)");
    EXPECT_NE(problem("y"), "");
}

TEST_F(Editing, AddsFromThePaletteByDoubleClickAndByDroppingIntoABody) {
    clickTab("Nodes");
    auto* palette = window().findChild<views::NodePalette*>();
    palette->setFocus();
    type("tanh");
    auto* list = palette->findChild<QListWidget*>();
    const std::unique_ptr<QMimeData> dragged(list->model()->mimeData({list->currentIndex()}));
    doubleClick(at(*list->viewport(), list->visualItemRect(list->currentItem()).center()));
    EXPECT_NE(findNode(workload(), "tanh1"), nullptr);

    // The offscreen platform has no drags of its own, so the canvas is sent their events.
    const QPoint inBody = canvas().mapFromScene(look("y").box.bottomLeft() + QPointF(30, -20));
    QDragEnterEvent enter(inBody, Qt::CopyAction, dragged.get(), Qt::LeftButton, {});
    QDropEvent drop(inBody, Qt::CopyAction, dragged.get(), Qt::LeftButton, {});
    QCoreApplication::sendEvent(canvas().viewport(), &enter);
    QCoreApplication::sendEvent(canvas().viewport(), &drop);
    EXPECT_TRUE(look("y").box.contains(look("y/tanh2").box));
}

TEST_F(Editing, KeepsRefusedTextAndDoesNotRunWithoutIt) {
    click("Sweep");
    type("4, sixteen");
    click("Run");
    EXPECT_FALSE(window().runs().isRunning());
    EXPECT_THAT(message(), HasSubstr("sixteen"));
    EXPECT_EQ(find<QWidget>("sweep width").property("plainText").toString().toStdString(), "4, sixteen");
    EXPECT_EQ(workload().sweep, builtInExamples().front().workload.sweep);
}

TEST_F(Editing, SavesWhatIsStillBeingTypedAndOpensItAgain) {
    retype("name", "Mine <b>");
    chooseFileInNextDialog(pathTo("mine"));
    press(Qt::Key_S, Qt::ControlModifier);
    const Workload saved = workload();
    EXPECT_EQ(saved.name, "Mine <b>");
    EXPECT_FALSE(window().isWindowModified());

    restart();
    chooseFileInNextDialog(pathTo("mine.json"));
    press(Qt::Key_O, Qt::ControlModifier);
    EXPECT_EQ(workload(), saved);
}

TEST_F(Editing, AsksBeforeOverwritingWhatChangedOnDisk) {
    open(R"({"format": 1, "nodes": [{"id": "x", "op": "const", "value": 1}], "outputs": ["x"]})");
    const std::string file = pathTo("opened.json").toStdString();
    writeFileAtomically(file, "changed elsewhere");
    answerNextPrompt(QMessageBox::Cancel);
    EXPECT_FALSE(window().workspace().save());
    EXPECT_EQ(readFile(file), "changed elsewhere");
    answerNextPrompt(QMessageBox::Save);
    EXPECT_TRUE(window().workspace().save());
    EXPECT_EQ(loadWorkload(file), workload());
}

TEST_F(Editing, AsksBeforeLosingEdits) {
    retype("name", "Precious");
    answerNextPrompt(QMessageBox::Cancel);
    clickEntry("Examples", QString::fromStdString(builtInExamples().back().workload.name));
    EXPECT_EQ(workload().name, "Precious");

    answerNextPrompt(QMessageBox::Cancel);
    EXPECT_FALSE(window().close());

    answerNextPrompt(QMessageBox::Discard);
    clickEntry("Examples", QString::fromStdString(builtInExamples().back().workload.name));
    EXPECT_EQ(workload().name, builtInExamples().back().workload.name);
}

TEST_F(Editing, LeavesTheCanvasAloneWhenAFileCannotBeRead) {
    drag(titleOf("x"), titleOf("x") + QPoint(0, 30));
    const Workload before = workload();
    open("{\"format\": 1,\n \"nodes\": [");
    EXPECT_THAT(message(), HasSubstr("line 2"));
    EXPECT_EQ(workload(), before);
    EXPECT_TRUE(window().document().history().canUndo());
}

TEST_F(Editing, OpensAFaultyFileSoThatItCanBeMended) {
    open(R"({"format": 1, "outputs": ["r"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [4], "sed": 1}, {"id": "r", "op": "rleu", "inputs": ["x"]}]})");
    EXPECT_THAT(problem("x"), HasSubstr("seed"));
    click(titleOf("x"));
    click("stray sed");
    click(titleOf("r"));
    retype("op", "relu");
    press(Qt::Key_Return);
    EXPECT_THAT(window().document().inspection().problems, IsEmpty());
}

TEST_F(Editing, DrawsAndInspectsEveryNodeOfEveryCase) {
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/cases")) {
        if (entry.path().extension() != ".json") {
            continue;
        }
        SCOPED_TRACE(entry.path());
        window().workspace().openFile(QString::fromStdString(entry.path()));
        for (const DrawnNode& node : workload().graph.nodes) {
            window().document().select({node.id});
            EXPECT_TRUE(look(node.id).isSelected);
            EXPECT_EQ(find<QWidget>("id").property("text").toString().toStdString(), node.id);
            ++count;
        }
        EXPECT_FALSE(window().isWindowModified());
    }
    EXPECT_GT(count, 50);
}

TEST(WireRoutes, GoRoundACardInTheWay) {
    const QRectF card(100, -50, 200, 100);
    const QPainterPath route = views::routeWire({0, 0}, {400, 0}, {card});
    EXPECT_EQ(route.currentPosition(), QPointF(400, 0));
    EXPECT_FALSE(QPainterPathStroker().createStroke(route).intersects(card));
}

TEST(PlotLabels, NeverOverlapOrLeaveTheFrame) {
    const QRectF frame(0, 0, 300, 200);
    std::vector<views::PlotLabel> labels;
    for (const double x : {270, 274, 280, 285, 298}) {
        labels.push_back({{x, 100}, "≈ 320K", Qt::black});
    }
    const std::vector<QRectF> places = views::placeCallouts(labels, frame, {});
    for (const QRectF& place : places) {
        EXPECT_TRUE(frame.contains(place));
        EXPECT_EQ(std::ranges::count_if(places, [&](const QRectF& other) { return other.intersects(place); }), 1);
    }
}

} // namespace
} // namespace opscope
