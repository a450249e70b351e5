#include "tests/gui/window_test.h"

#include "app/window/dock.h"
#include "app/window/draft_file.h"
#include "app/window/preferences.h"
#include "engine/workload/workload_file.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QApplication>
#include <QDir>
#include <QDropEvent>
#include <QLabel>
#include <QListWidget>
#include <QMenuBar>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPointer>
#include <QTest>
#include <QTreeWidget>
#include <QWindow>

namespace opscope {
namespace {

using testing::HasSubstr;

class Desktop : public WindowTest {
protected:
    Dock& dock(const QString& name) const {
        return *static_cast<Dock*>(window().findChild<QDockWidget*>(name + " dock"));
    }

    /// Opens a menu by its letter, and picks from it and its submenus by theirs.
    void pick(Qt::Key menu, const QString& letters) const {
        press(menu, Qt::AltModifier);
        for (const QChar letter : letters) {
            ASSERT_NE(QApplication::activePopupWidget(), nullptr);
            QTest::keyClick(QApplication::activePopupWidget(), letter.toLatin1());
        }
        activate(window());
    }

    QString write(const char* name) const {
        saveWorkload({.name = name}, pathTo(name).toStdString());
        return pathTo(name);
    }

    void rename(const QString& name) const {
        retype("name", name);
        press(Qt::Key_Return);
    }

    static QStringList drafts() {
        return QDir(views::toQt((userDataFolder() / "recovery").string())).entryList({"*.draft"});
    }

    bool isOffering() const { return window().findChild<QWidget*>("offer")->isVisible(); }

    MainWindow* otherWindow() const {
        for (QWidget* widget : QApplication::topLevelWidgets()) {
            if (auto* other = dynamic_cast<MainWindow*>(widget); other != nullptr && other != &window()) {
                return other;
            }
        }
        return nullptr;
    }
};

TEST_F(Desktop, RecentFilesOutlastTheWindowAndLoseWhatIsGone) {
    window().workspace().openFile(write("first"));
    window().workspace().openFile(write("second"));
    restart();
    pick(Qt::Key_F, "r2");
    EXPECT_EQ(workload().name, "first");

    QFile::remove(pathTo("second"));
    pick(Qt::Key_F, "r2");
    EXPECT_THAT(message(), HasSubstr("second"));
    EXPECT_EQ(Preferences().recentFiles(), QStringList{pathTo("first")});
}

TEST_F(Desktop, AFileDroppedOnTheCanvasOrOnAFieldIsOpened) {
    for (const auto& [name, place] :
         {std::pair{"canvas", titleOf("x")}, {"field", at(find<QWidget>("name"), {9, 9})}}) {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(write(name))});
        QDragEnterEvent enter(place, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QDropEvent drop(place, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
        QCoreApplication::sendEvent(window().windowHandle(), &enter);
        QCoreApplication::sendEvent(window().windowHandle(), &drop);
        settle();
        EXPECT_EQ(drop.dropAction(), Qt::CopyAction);
        EXPECT_EQ(workload().name, name);
    }
}

TEST_F(Desktop, DocksRememberTheirPlacesUntilTheLayoutIsReset) {
    click("close library");
    window().addDockWidget(Qt::RightDockWidgetArea, &dock("placement"));
    dock("pipeline").setFloating(true);
    window().resizeDocks({&dock("inspector")}, {333}, Qt::Horizontal);
    settle();
    const int width = dock("inspector").width();
    ASSERT_TRUE(window().close());
    restart();
    EXPECT_EQ(dock("inspector").width(), width);
    EXPECT_TRUE(dock("pipeline").isFloating() && dock("pipeline").content()->isVisible());
    EXPECT_TRUE(dock("library").isHidden());
    EXPECT_EQ(window().dockWidgetArea(&dock("placement")), Qt::RightDockWidgetArea);

    activate(window());
    pick(Qt::Key_V, "lr");
    EXPECT_TRUE(dock("library").content()->isVisible());
    EXPECT_TRUE(dock("scaling").content()->isVisible());
    EXPECT_EQ(window().dockWidgetArea(&dock("placement")), Qt::BottomDockWidgetArea);
}

TEST_F(Desktop, AMaximizedPanelGivesTheLayoutBack) {
    clickTab("Placement");
    const QRect before = dock("placement").geometry();
    press(Qt::Key_M, Qt::ControlModifier);
    EXPECT_EQ(dock("placement").width(), window().width());
    press(Qt::Key_M, Qt::ControlModifier);
    EXPECT_EQ(dock("placement").geometry(), before);
}

TEST_F(Desktop, TheThemeIsChosenAndRemembered) {
    pick(Qt::Key_V, "hd");
    EXPECT_EQ(views::scheme(), views::Scheme::Dark);
    EXPECT_EQ(Preferences().theme(), "dark");
    pick(Qt::Key_V, "hl");
    EXPECT_EQ(views::scheme(), views::Scheme::Light);
    EXPECT_FALSE(window().isWindowModified());
}

TEST_F(Desktop, ASecondWindowIsBlankAndClosesOnItsOwn) {
    press(Qt::Key_N, Qt::ControlModifier | Qt::ShiftModifier);
    const QPointer<MainWindow> other = otherWindow();
    ASSERT_NE(other, nullptr);
    EXPECT_TRUE(other->document().workload().graph.nodes.empty());
    activate(*other);
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_TRUE(waitUntil([&] { return other.isNull(); }));
    EXPECT_TRUE(window().isVisible());
}

TEST_F(Desktop, HelpListsTheKeysOfTheMenus) {
    QStringList keys;
    onNextDialog([&](QWidget& dialog) {
        for (QTreeWidgetItemIterator row(dialog.findChild<QTreeWidget*>()); *row != nullptr; ++row) {
            keys += (*row)->text(0) + ": " + (*row)->text(1);
        }
        dialog.close();
    });
    press(Qt::Key_F1);
    EXPECT_TRUE(keys.contains("New window: Ctrl+Shift+N")) << keys.join('\n').toStdString();
}

TEST_F(Desktop, TheExamplesAreSearched) {
    retype("search Examples", "counted");
    const auto& list = find<QListWidget>("Examples");
    QStringList shown;
    for (int row = 0; row < list.count(); ++row) {
        shown += list.isRowHidden(row) ? QStringList() : QStringList{list.item(row)->text()};
    }
    EXPECT_EQ(shown.join(", ").toStdString(), "LOOPS, Counted loop");
}

TEST_F(Desktop, EditsAndHalfTypedTextAreRecoveredAfterACrash) {
    window().workspace().openFile(write("mine"));
    rename("Precious");
    const Workload edited = workload();
    clickTab("Text");
    type("half");
    const auto lastDraft = [] {
        return drafts().isEmpty() ? "" : readFile(userDataFolder() / "recovery" / drafts().front().toStdString());
    };
    ASSERT_TRUE(waitUntil([&] { return lastDraft().find("half") != std::string::npos; }));

    restart();
    window().recovery().offerNext();
    EXPECT_THAT(find<QLabel>("offer text").text().toStdString(), HasSubstr("mine"));
    settle();
    click("restore draft");
    EXPECT_FALSE(isOffering());
    EXPECT_EQ(workload(), edited);
    EXPECT_TRUE(window().isWindowModified());
    clickTab("Text (not applied)");
    EXPECT_TRUE(find<QPlainTextEdit>("text").toPlainText().startsWith("half"));
    EXPECT_EQ(drafts().size(), 1);

    click("discard text");
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(loadWorkload(pathTo("mine").toStdString()).name, "Precious");
    EXPECT_TRUE(drafts().isEmpty());
}

TEST_F(Desktop, ARestoredDraftDoesNotOverwriteWhatChangedSinceTheCrashUnasked) {
    window().workspace().openFile(write("mine"));
    rename("Mine");
    ASSERT_TRUE(waitUntil([] { return !drafts().isEmpty(); }));
    restart();
    saveWorkload({.name = "Theirs"}, pathTo("mine").toStdString());
    window().recovery().offerNext();
    settle();
    click("restore draft");
    answerNextPrompt(QMessageBox::Cancel);
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_EQ(loadWorkload(pathTo("mine").toStdString()).name, "Theirs");
}

TEST_F(Desktop, ADraftIsOfferedOnlyOnceItsWindowHasGoneAndToOneWindow) {
    rename("Alive");
    ASSERT_TRUE(waitUntil([] { return !drafts().isEmpty(); }));
    EXPECT_EQ(DraftFile::claimAbandoned(), nullptr);

    restart();
    writeFileAtomically(userDataFolder() / "recovery" / "damaged.draft", "{");
    window().recovery().offerNext();
    EXPECT_EQ(DraftFile::claimAbandoned(), nullptr);
    settle();
    click("keep draft");
    EXPECT_NE(DraftFile::claimAbandoned(), nullptr);

    window().recovery().offerNext();
    settle();
    click("discard draft");
    EXPECT_FALSE(isOffering());
    EXPECT_EQ(drafts(), QStringList{"damaged.draft"});
}

TEST_F(Desktop, RestoringNeverReplacesEdits) {
    DraftFile::create()->write({.title = "Lost", .workload = {.name = "Lost"}});
    rename("In hand");
    window().recovery().offerNext();
    settle();
    click("restore draft");
    const std::unique_ptr<MainWindow> other(otherWindow());
    ASSERT_NE(other, nullptr);
    EXPECT_EQ(other->document().workload().name, "Lost");
    EXPECT_EQ(workload().name, "In hand");
}

TEST_F(Desktop, EditsThatAreGivenUpLeaveNoDraft) {
    rename("Never mind");
    ASSERT_TRUE(waitUntil([] { return !drafts().isEmpty(); }));
    answerNextPrompt(QMessageBox::Discard);
    ASSERT_TRUE(window().close());
    EXPECT_TRUE(drafts().isEmpty());
}

} // namespace
} // namespace opscope
