#include "app/window/main_window.h"

#include "app/window/dock.h"
#include "engine/errors.h"
#include "views/bars/message_bars.h"
#include "views/bars/run_bar.h"
#include "views/canvas/canvas_view.h"
#include "views/inspector/inspector.h"
#include "views/library/library_panel.h"
#include "views/results/result_view.h"
#include "views/results/view_table.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QScreen>
#include <QTabWidget>
#include <QToolBar>
#include <QUndoStack>

namespace opscope {

using namespace views;

namespace {

constexpr QSize kPreferredSize(1600, 960);
/// For the title bar and borders, whose size is not known until the window is shown.
constexpr QMargins kFrameRoom(4, 44, 4, 8);
constexpr int kLibraryWidth = 240;
constexpr int kInspectorWidth = 300;

QWidget* column(QWidget* top, QWidget* rest) {
    auto* result = new QWidget;
    auto* layout = new QVBoxLayout(result);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(top);
    layout->addWidget(rest, 1);
    return result;
}

} // namespace

MainWindow::MainWindow(const std::filesystem::path& database, const QString& worker)
    : m_results(database), m_devices(worker), m_workspace(m_document, m_results, *this),
      m_runs(m_document, m_results, worker), m_runBar(new RunBar(m_document, m_devices)), m_banner(new Banner),
      m_library(new LibraryPanel(m_results)), m_canvas(new CanvasView(m_document, m_results, worker)),
      m_inspector(new Inspector(m_document, m_results, m_devices)), m_status(new StatusBar) {
    arrangeViews();
    addMenus();
    connectEditing();
    connectRuns();
    connectMessages();
    m_workspace.openExample(0);
    m_canvas->setFocus();
}

MainWindow::~MainWindow() {
    // The views refer to members, so they must go first, and the history must not report its own clearing.
    m_document.disconnect();
    m_document.history().disconnect();
    delete takeCentralWidget();
    qDeleteAll(findChildren<QDockWidget*>());
    delete m_runBar;
}

void MainWindow::arrangeViews() {
    resize(kPreferredSize.boundedTo(screen()->availableSize().shrunkBy(kFrameRoom)));
    QToolBar* bar = addToolBar(tr("Run"));
    bar->setObjectName("run bar");
    bar->setMovable(false);
    bar->addWidget(m_runBar);
    setCentralWidget(column(m_banner, m_canvas));
    setStatusBar(m_status);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    auto* library = new Dock(*this, "library", tr("Library"), m_library);
    auto* inspector = new Dock(*this, "inspector", tr("Inspector"), m_inspector);
    addDockWidget(Qt::LeftDockWidgetArea, library);
    addDockWidget(Qt::RightDockWidgetArea, inspector);
    Dock* first = nullptr;
    for (const ViewEntry& entry : resultViews()) {
        ResultView* view = entry.make(m_document, m_results).release();
        auto* dock = new Dock(*this, entry.name, tr(entry.title), view, view->controls());
        connect(view, &ResultView::exportWanted, this, [this, view] {
            try {
                view->askAndExport(this);
            } catch (const Error& error) {
                m_banner->tell(toQt(error.what()));
            }
        });
        addDockWidget(Qt::BottomDockWidgetArea, dock);
        if (first == nullptr) {
            first = dock;
        } else {
            tabifyDockWidget(first, dock);
        }
    }
    first->raise();
    resizeDocks({library, inspector}, {kLibraryWidth, kInspectorWidth}, Qt::Horizontal);
    resizeDocks({first}, {height() * 48 / 100}, Qt::Vertical);
}

void MainWindow::addMenus() {
    QMenu* file = menuBar()->addMenu(tr("&File"));
    file->addAction(tr("&New"), QKeySequence::New, &m_workspace, &Workspace::openBlank);
    file->addAction(tr("&Open…"), QKeySequence::Open, &m_workspace, &Workspace::askAndOpenFile);
    file->addAction(tr("&Save"), QKeySequence::Save, &m_workspace, &Workspace::save);
    file->addAction(tr("Save &as…"), QKeySequence("Ctrl+Shift+S"), &m_workspace, &Workspace::saveAs);
    file->addSeparator();
    file->addAction(tr("&Quit"), QKeySequence("Ctrl+Q"), this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    edit->addAction(m_document.history().createUndoAction(this));
    edit->actions().back()->setShortcut(QKeySequence::Undo);
    edit->addAction(m_document.history().createRedoAction(this));
    edit->actions().back()->setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
    edit->addSeparator();
    QMenu* node = menuBar()->addMenu(tr("&Node"));
    m_canvas->addActionsTo(*edit, *node, *menuBar()->addMenu(tr("&View")));

    QMenu* measure = menuBar()->addMenu(tr("&Run"));
    QAction* start = measure->addAction(tr("&Run"), QKeySequence("Ctrl+R"), this, &MainWindow::run);
    QAction* stop = measure->addAction(tr("&Stop"), QKeySequence("Ctrl+."), &m_runs, &RunController::stop);
    stop->setEnabled(false);
    connect(&m_runs, &RunController::runningChanged, start, &QAction::setDisabled);
    connect(&m_runs, &RunController::runningChanged, stop, &QAction::setEnabled);
}

void MainWindow::connectEditing() {
    connect(m_library, &LibraryPanel::exampleChosen, &m_workspace, &Workspace::openExample);
    connect(m_library, &LibraryPanel::sessionChosen, this,
            [this](qint64 id) { m_workspace.openSession(SessionId{id}); });
    connect(m_library, &LibraryPanel::opChosen, this, [this](const QString& op) {
        m_document.addNode(op.toStdString());
        m_canvas->setFocus();
    });
    connect(&m_workspace, &Workspace::opened, m_library, &LibraryPanel::markExample);
    connect(m_canvas, &CanvasView::nodeActivated, m_inspector, &Inspector::editNode);
    connect(m_runBar, &RunBar::sweepPressed, m_inspector, &Inspector::editSweep);
    connect(&m_document, &Document::changed, this, &MainWindow::updateTitle);
    connect(&m_workspace, &Workspace::saved, this, &MainWindow::updateTitle);
    connect(&m_document.history(), &QUndoStack::cleanChanged, this, &MainWindow::updateTitle);
}

void MainWindow::connectRuns() {
    connect(m_runBar, &RunBar::runPressed, this, &MainWindow::run);
    connect(m_runBar, &RunBar::stopPressed, &m_runs, &RunController::stop);
    connect(&m_runs, &RunController::progressed, m_status, &StatusBar::showProgress);
    connect(&m_runs, &RunController::sessionStarted, m_library, &LibraryPanel::refreshSessions);
    connect(&m_runs, &RunController::runningChanged, this, [this](bool isRunning) {
        m_runBar->setRunning(isRunning);
        m_library->refreshSessions();
        m_status->showSession(m_results.session());
    });
    connect(&m_results, &Results::sessionChanged, this, [this] {
        if (!m_runs.isRunning()) {
            m_status->showSession(m_results.session());
        }
    });
}

void MainWindow::connectMessages() {
    connect(&m_document, &Document::refused, m_banner, &Banner::tell);
    connect(&m_results, &Results::failed, m_banner, &Banner::tell);
    connect(&m_workspace, &Workspace::failed, m_banner, &Banner::tell);
    connect(&m_runs, &RunController::failed, m_banner, &Banner::tell);
    // A message is out of date once the user has got further.
    connect(&m_document.history(), &QUndoStack::indexChanged, m_banner, &QWidget::hide);
    connect(&m_workspace, &Workspace::opened, m_banner, &QWidget::hide);
    connect(&m_workspace, &Workspace::saved, m_banner, &QWidget::hide);
}

void MainWindow::run() {
    m_banner->hide();
    m_runs.start(m_workspace.title(), m_runBar->choices());
}

void MainWindow::updateTitle() {
    // Qt reads [*] as the place for the mark of unsaved edits, and a doubled one as itself.
    setWindowTitle(m_workspace.title().replace("[*]", "[*][*]").prepend("[*]") + " – Opscope");
    setWindowModified(!m_document.history().isClean());
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_workspace.mayLoseEdits());
}

} // namespace opscope
