#include "tests/gui/window_test.h"

#include "engine/store/session_writer.h"
#include "engine/workload/workload_file.h"
#include "views/code/code_pane.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QImage>
#include <QLabel>
#include <QProcess>
#include <QTextBlock>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kNodes = R"({"format": 1, "outputs": ["y"], "nodes": [{"id": "x", "op": "uniform", "shape": [8]},
    {"id": "m", "op": "tanh", "inputs": ["x"]}, {"id": "y", "op": "sum", "inputs": ["m"]}]})";

/// A stored session whose first two points have code, and whose third has none.
class CodeTab : public WindowTest {
protected:
    void openStoredSession() const {
        const CodeListing drawn{"drawn",
                                "As drawn",
                                "Checked.",
                                CodeLanguage::Plan,
                                "m = tanh(x)\ny = sum(m)\nreturn y\n",
                                {{0, "m", "tanh"}, {1, "y", "sum"}}};
        CodeListing unrolled = drawn;
        unrolled.name = unrolled.title = "unroll";
        const CodeListing kernel{"kernel0",
                                 "Kernel 0",
                                 "Both.",
                                 CodeLanguage::C,
                                 "f32 s = 0;\ns += tanh(a < b);\n",
                                 {{0, "y", "sum"}, {1, "m", "tanh"}, {1, "y", "sum"}}};
        const Point point{.strategy = "fused", .device = "cpu", .timeNs = Estimate{1e6, 1e6, 1e6}};
        SessionWriter writer(pathTo("sessions.db").toStdString(),
                             {.workload = parseWorkload(kNodes), .points = {point, point, point}});
        writer.commit(0, point, {}, {}, {}, {.code = {drawn, unrolled, kernel}});
        writer.commit(1, point, {}, {}, {}, {.code = {drawn, kernel}});
        writer.commit(2, point);
        writer.finish();
        window().workspace().openSession(writer.id());
        window().results().selectPoint(PointId{1});
        clickTab("Code");
    }

    views::CodePane& pane() const { return find<views::CodePane>(); }
    void clickLine(int line) const {
        const QTextCursor start(pane().document()->findBlockByNumber(line));
        click(at(*pane().viewport(), pane().cursorRect(start).center()));
    }
    std::string textOf(const char* label) const { return find<QLabel>(label).text().toStdString(); }

    int exportTo(const char* name, const QString& listing) const {
        return QProcess::execute(programPath("opscope"),
                                 {"--db", pathTo("sessions.db"), "--session", "1", "--view", "code", "--point", "1",
                                  "--choose", "listing=" + listing, "--export", pathTo(name)});
    }
};

TEST_F(CodeTab, StepsThroughTheListingsAndKeepsTheChoice) {
    clickTab("Code");
    EXPECT_THAT(textOf("empty"), HasSubstr("Press Run"));
    openStoredSession();
    find<QComboBox>("listing").setFocus();
    press(Qt::Key_Down);
    EXPECT_THAT(textOf("listing summary"), HasSubstr("changed nothing"));
    press(Qt::Key_Down);
    window().results().selectPoint(PointId{2});
    EXPECT_THAT(pane().toPlainText().toStdString(), testing::StartsWith("f32 s"));
    EXPECT_FALSE(pane().document()->firstBlock().layout()->formats().isEmpty());
    window().results().selectPoint(PointId{3});
    EXPECT_THAT(textOf("empty"), HasSubstr("stored without its code"));
}

TEST_F(CodeTab, SharesItsSelection) {
    openStoredSession();
    clickLine(1);
    EXPECT_THAT(window().document().selection(), ElementsAre("y"));
    EXPECT_THAT(pane().markedLines(), ElementsAre(1));
    press(Qt::Key_Up);
    press(Qt::Key_Return);
    EXPECT_THAT(window().document().selection(), ElementsAre("m"));

    click(titleOf("y"));
    find<QComboBox>("listing").setFocus();
    press(Qt::Key_End);
    EXPECT_THAT(pane().markedLines(), ElementsAre(0, 1));
    window().document().selectOp({"m", "upload"});
    EXPECT_THAT(pane().markedLines(), ElementsAre(1));
}

TEST_F(CodeTab, FindsAndCopies) {
    openStoredSession();
    clickLine(0);
    press(Qt::Key_F, Qt::ControlModifier);
    type("Y");
    EXPECT_EQ(textOf("matches"), "1 of 2");
    press(Qt::Key_Return);
    EXPECT_EQ(pane().textCursor().blockNumber(), 2);
    press(Qt::Key_Return);
    EXPECT_EQ(textOf("matches"), "1 of 2");
    type(" = sum");
    press(Qt::Key_Escape);
    press(Qt::Key_C, Qt::ControlModifier);
    EXPECT_EQ(QApplication::clipboard()->text(), "y = sum");
    retype("find in code", "nowhere");
    EXPECT_EQ(textOf("matches"), "0 found");
}

TEST_F(CodeTab, IsExportedFromTheWindowAndWithoutADisplay) {
    openStoredSession();
    chooseFileInNextDialog(pathTo("button"));
    click("export");
    EXPECT_GT(QImage(pathTo("button.png")).width(), 1000);
    ASSERT_EQ(exportTo("out.svg", "kernel0"), 0);
    EXPECT_THAT(readFile(pathTo("out.svg").toStdString()), AllOf(HasSubstr("Kernel 0"), HasSubstr("a &lt; b")));
    ASSERT_EQ(exportTo("out.pdf", "drawn"), 0);
    EXPECT_THAT(readFile(pathTo("out.pdf").toStdString()), testing::StartsWith("%PDF"));
    ASSERT_EQ(exportTo("out.csv", "drawn"), 0);
    EXPECT_THAT(readFile(pathTo("out.csv").toStdString()), HasSubstr("drawn,plan,2,y,sum,y = sum(m)"));
    EXPECT_EQ(exportTo("none.png", "kernel9"), 2);
}

} // namespace
} // namespace opscope
