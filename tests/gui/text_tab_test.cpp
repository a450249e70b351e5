#include "tests/gui/window_test.h"

#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/workload/workload_file.h"

#include <QLabel>
#include <QPlainTextEdit>
#include <QTextBlock>
#include <QUndoStack>

namespace opscope {
namespace {

using testing::HasSubstr;

/// These start in the text of the first example.
class TextTab : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        clickTab("Text");
    }

    QPlainTextEdit& editor() const { return find<QPlainTextEdit>("text"); }
    std::string text() const { return editor().toPlainText().toStdString(); }
    std::string status() const { return find<QLabel>("text status").text().toStdString(); }
    int steps() const { return window().document().history().count(); }

    void typeOver(const QString& old, const QString& replacement) const {
        press(Qt::Key_Home, Qt::ControlModifier);
        ASSERT_TRUE(editor().find(old, QTextDocument::FindCaseSensitively)) << old.toStdString();
        type(replacement);
    }
};

TEST_F(TextTab, ManyKeystrokesAreOneStepOfTheHistory) {
    const Workload before = workload();
    EXPECT_EQ(text(), formatWorkload(before));
    typeOver("mean(row)", "max(row)");
    typeOver("wider rows", "by hand");
    EXPECT_EQ(workload(), before);
    EXPECT_TRUE(window().isWindowModified());
    press(Qt::Key_Return, Qt::ControlModifier);
    EXPECT_EQ(steps(), 1);
    EXPECT_THAT(formulaOf(*findNode(workload(), "y/z")), HasSubstr("max(row)"));
    EXPECT_THAT(workload().name, HasSubstr("by hand"));

    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(workload(), before);
    EXPECT_EQ(text(), formatWorkload(before));
    EXPECT_FALSE(window().isWindowModified());
    press(Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(text(), HasSubstr("by hand"));
}

TEST_F(TextTab, LeavingOrSavingAppliesTheText) {
    typeOver("wider rows", "left");
    clickTab("Canvas");
    EXPECT_THAT(workload().name, HasSubstr("left"));

    press(Qt::Key_2, Qt::ControlModifier);
    typeOver(": left", ": saved");
    chooseFileInNextDialog(pathTo("typed.json"));
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_THAT(loadWorkload(pathTo("typed.json").toStdString()).name, HasSubstr("saved"));
}

TEST_F(TextTab, BrokenTextIsLocatedAndSurvivesEverything) {
    const Workload before = workload();
    typeOver("\"format\": 1", "\"format\": oops");
    const std::string typed = text();
    ASSERT_TRUE(waitUntil([this] { return status().starts_with("line 2, column 13"); })) << status();

    clickTab("Canvas");
    drag(titleOf("x"), titleOf("x") + QPoint(0, 30));
    EXPECT_EQ(message(), "");
    click("Run");
    EXPECT_FALSE(window().runs().isRunning());
    EXPECT_THAT(message(), HasSubstr("line 2, column 13"));
    EXPECT_THAT(status(), HasSubstr("edited elsewhere"));
    EXPECT_EQ(editor().textCursor().blockNumber(), 1);
    EXPECT_EQ(editor().textCursor().positionInBlock(), 12);

    press(Qt::Key_S, Qt::ControlModifier);
    answerNextPrompt(QMessageBox::Save);
    EXPECT_FALSE(window().close());
    answerNextPrompt(QMessageBox::Cancel);
    clickEntry("Examples", "Counted loop");
    EXPECT_EQ(text(), typed);

    click("discard text");
    EXPECT_EQ(text(), formatWorkload(workload()));
    EXPECT_EQ(steps(), 1) << "the move";
    EXPECT_EQ(workload().name, before.name);
}

TEST_F(TextTab, AFaultyNodeIsAppliedAndItsLineNamed) {
    typeOver("mean(row)", "mean(rwo)");
    const int line = editor().textCursor().blockNumber() + 1;
    click("apply text");
    EXPECT_EQ(steps(), 1);
    EXPECT_THAT(status(), testing::AllOf(HasSubstr("line " + std::to_string(line)), HasSubstr("did you mean 'row'")));
}

TEST_F(TextTab, KeepsTheFolderAndUnusualCharacters) {
    open(R"({"format": 1, "name": "Old", "notes": "a\u00a0b\u2028c\u2029d", "nodes": [], "outputs": []})");
    Workload expected = workload();
    expected.name = "New";
    typeOver("Old", "New");
    press(Qt::Key_Return, Qt::ControlModifier);
    EXPECT_EQ(workload(), expected);
}

} // namespace
} // namespace opscope
