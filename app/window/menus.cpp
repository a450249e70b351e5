#include "app/window/menus.h"

#include "app/window/dock.h"
#include "app/window/editor_tabs.h"
#include "app/window/help_dialogs.h"
#include "app/window/main_window.h"
#include "app/window/preferences.h"
#include "app/window/presentation.h"
#include "app/window/recorded.h"
#include "app/window/session_menu.h"
#include "app/window/welcome.h"
#include "views/canvas/canvas_view.h"
#include "views/text/text_view.h"
#include "views/theme/theme.h"
#include "views/theme/widgets.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>
#include <QPointer>
#include <QUndoStack>

namespace opscope {
namespace {

QString tr(const char* text) {
    return QObject::tr(text);
}

void listRecentFiles(QMenu& menu, Workspace& workspace) {
    menu.clear();
    const QStringList paths = Preferences().recentFiles();
    for (int number = 1; const QString& path : paths) {
        const QString shown = views::menuText(menu, path, 520, Qt::ElideMiddle);
        menu.addAction(QString("&%1  %2").arg(QString::number(number++), shown), &workspace,
                       [&workspace, path] { workspace.openFile(path); });
    }
    if (paths.isEmpty()) {
        menu.addAction(tr("Files that you open or save appear here"))->setEnabled(false);
    } else {
        menu.addSeparator();
        menu.addAction(tr("&Clear the list"), &menu, [] { Preferences().clearRecentFiles(); });
    }
}

/// Qt's closeAllWindows() would close floating panels too, which the stored layout would then lack.
void quit() {
    QList<QPointer<QWidget>> windows;
    for (QWidget* widget : QApplication::topLevelWidgets()) {
        if (dynamic_cast<MainWindow*>(widget) != nullptr) {
            windows += widget;
        }
    }
    for (const QPointer<QWidget>& window : windows) {
        if (!window.isNull() && !window->close()) {
            return;
        }
    }
}

void fillFileMenu(QMenu& menu, MainWindow& window) {
    Workspace* workspace = &window.workspace();
    menu.addAction(tr("&New"), QKeySequence::New, workspace, &Workspace::openBlank);
    menu.addAction(tr("New &window"), QKeySequence("Ctrl+Shift+N"), &window, &MainWindow::openAnother);
    menu.addAction(tr("&Open…"), QKeySequence::Open, workspace, &Workspace::askAndOpenFile);
    QMenu* recent = menu.addMenu(tr("Open &recent"));
    QObject::connect(recent, &QMenu::aboutToShow, workspace, [=] { listRecentFiles(*recent, *workspace); });
    menu.addSeparator();
    menu.addAction(tr("&Save"), QKeySequence::Save, workspace, &Workspace::save);
    menu.addAction(tr("Save &as…"), QKeySequence("Ctrl+Shift+S"), workspace, &Workspace::saveAs);
    menu.addAction(tr("&Export the view in focus…"), QKeySequence("Ctrl+E"), &window, &MainWindow::exportViewInFocus);
    menu.addSeparator();
    menu.addAction(tr("&Close the window"), QKeySequence("Ctrl+W"), &window, &QWidget::close);
    menu.addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), &window, quit);
}

void addHistory(QMenu& menu, QUndoStack& history) {
    menu.addAction(history.createUndoAction(&menu, tr("&Undo")));
    menu.actions().back()->setShortcut(QKeySequence::Undo);
    menu.actions().back()->setIconText(tr("Undo"));
    menu.addAction(history.createRedoAction(&menu, tr("&Redo")));
    menu.actions().back()->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    menu.actions().back()->setIconText(tr("Redo"));
    menu.addSeparator();
}

/// The menus offer the commands of the editor in front.
void addEditorActions(QMenu& edit, QMenu& node, QMenu& view, MainWindow& window) {
    const qsizetype shared = edit.actions().size();
    window.canvas().addActionsTo(edit, node, view);
    const QList<QAction*> ofCanvas = edit.actions().mid(shared);
    const QList<QAction*> ofText = window.editors().textView().actions();
    edit.addActions(ofText);
    const auto follow = [ofCanvas, ofText, &node, &window] {
        const bool isCanvas = window.editors().currentWidget() == &window.canvas();
        const bool isText = window.editors().currentWidget() == &window.editors().textView();
        node.menuAction()->setEnabled(isCanvas);
        for (QAction* action : ofCanvas + ofText) {
            action->setVisible(ofCanvas.contains(action) ? isCanvas : isText);
        }
    };
    QObject::connect(&window.editors(), &QTabWidget::currentChanged, &window.canvas(), follow);
    follow();
}

void addPanels(QMenu& menu, MainWindow& window) {
    Panels* panels = &window.panels();
    EditorTabs* editors = &window.editors();
    int number = 0;
    for (int tab = 0; tab < editors->count(); ++tab) {
        menu.addAction(editors->tabText(tab), QKeySequence(QString("Ctrl+%1").arg(++number)), panels, [=] {
            panels->reveal(nullptr);
            editors->reveal(tab);
        });
    }
    const auto addDocks = [&](Panels::Side side, const QString& keys) {
        for (Dock* dock : panels->on(side)) {
            menu.addAction(dock->windowTitle(), QKeySequence(keys.arg(++number)), panels,
                           [=] { panels->reveal(dock); });
        }
    };
    addDocks(Panels::Side::Left, "Ctrl+%1");
    addDocks(Panels::Side::Right, "Ctrl+%1");
    menu.addSeparator();
    number = 0;
    addDocks(Panels::Side::Bottom, "Alt+%1");
    addDocks(Panels::Side::LowerRight, "Alt+%1");
}

void fillLayoutMenu(QMenu& menu, Panels* panels) {
    menu.addAction(tr("&Next panel"), QKeySequence("F6"), panels, [=] { panels->focusNext(1); });
    menu.addAction(tr("&Previous panel"), QKeySequence("Shift+F6"), panels, [=] { panels->focusNext(-1); });
    menu.addAction(tr("&Maximize the panel, or put it back"), QKeySequence("Ctrl+M"), panels,
                   [=] { panels->setMaximized(!panels->isMaximized()); });
    const auto addDockAction = [&](const QString& text, void (*act)(Dock&)) {
        QAction* action = menu.addAction(text, panels, [=] {
            Dock* dock = panels->current();
            panels->setMaximized(false);
            act(*dock);
        });
        QObject::connect(&menu, &QMenu::aboutToShow, action, [=] { action->setEnabled(panels->current() != nullptr); });
    };
    addDockAction(tr("&Float the panel, or dock it"), [](Dock& dock) {
        dock.setFloating(!dock.isFloating());
        dock.reveal();
    });
    addDockAction(tr("&Close the panel"), [](Dock& dock) { dock.close(); });
    menu.addSeparator();
    menu.addAction(tr("&Reset the layout"), panels, &Panels::reset);
}

void fillThemeMenu(QMenu& menu) {
    auto* group = new QActionGroup(&menu);
    for (const auto& [name, text] : {std::pair{"light", "&Light"}, {"dark", "&Dark"}, {"desktop", "As the desk&top"}}) {
        const QString theme = name;
        QAction* action = group->addAction(menu.addAction(tr(text), &menu, [theme] {
            Preferences().setTheme(theme);
            views::applyScheme(schemeNamed(theme));
        }));
        action->setCheckable(true);
        QObject::connect(&menu, &QMenu::aboutToShow, action,
                         [action, theme] { action->setChecked(Preferences().theme() == theme); });
    }
}

void fillRunMenu(QMenu& menu, MainWindow& window) {
    RunController* runs = &window.runs();
    QAction* start = menu.addAction(tr("&Run"), &window, &MainWindow::run);
    start->setShortcuts({QKeySequence("Ctrl+R"), QKeySequence("F5")});
    QAction* stop = menu.addAction(tr("&Stop"), runs, &RunController::stop);
    stop->setShortcuts({QKeySequence("Ctrl+."), QKeySequence("Shift+F5")});
    stop->setEnabled(false);
    QObject::connect(runs, &RunController::runningChanged, start, &QAction::setDisabled);
    QObject::connect(runs, &RunController::runningChanged, stop, &QAction::setEnabled);
}

} // namespace

void addMenus(MainWindow& window) {
    QMenuBar& bar = *window.menuBar();
    fillFileMenu(*bar.addMenu(tr("&File")), window);
    QMenu& edit = *bar.addMenu(tr("&Edit"));
    QMenu& node = *bar.addMenu(tr("&Node"));
    QMenu& view = *bar.addMenu(tr("&View"));
    addHistory(edit, window.document().history());
    addPanels(view, window);
    view.addSeparator();
    addEditorActions(edit, node, view, window);
    view.addSeparator();
    window.presentation().addActionsTo(view);
    view.addSeparator();
    fillLayoutMenu(*view.addMenu(tr("&Layout")), &window.panels());
    fillThemeMenu(*view.addMenu(tr("T&heme")));
    fillRunMenu(*bar.addMenu(tr("&Run")), window);
    bar.addMenu(&window.sessionMenu().menu());
    addRecordedMenu(window.sessionMenu().menu(), window);
    QMenu& help = *bar.addMenu(tr("&Help"));
    help.addAction(tr("&Welcome page"), &window.welcome(), &Welcome::show);
    help.addAction(tr("&Keyboard shortcuts"), QKeySequence("F1"), &window, [&window] { showShortcuts(window); });
    help.addAction(tr("&About Opscope"), &window, [&window] { showAbout(window, window.results().database()); });
}

} // namespace opscope
