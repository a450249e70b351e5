#include "app/window/main_window.h"

#include "app/window/comparing.h"
#include "app/window/dock.h"
#include "app/window/editor_tabs.h"
#include "app/window/file_drop.h"
#include "app/window/lessons.h"
#include "app/window/menus.h"
#include "app/window/preferences.h"
#include "app/window/presentation.h"
#include "app/window/remedy_trials.h"
#include "app/window/session_menu.h"
#include "app/window/session_transfers.h"
#include "app/window/tab_stops.h"
#include "app/window/trace_tab.h"
#include "app/window/welcome.h"
#include "engine/errors.h"
#include "views/bars/message_bars.h"
#include "views/bars/run_bar.h"
#include "views/canvas/canvas_view.h"
#include "views/findings/findings_view.h"
#include "views/inspector/inspector.h"
#include "views/library/library_panel.h"
#include "views/parameters/parameters_panel.h"
#include "views/results/result_view.h"
#include "views/results/view_table.h"
#include "views/sessions/session_browser.h"
#include "views/text/text_view.h"
#include "views/theme/text.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QToolBar>
#include <QUndoStack>

#include <utility>

namespace opscope {

using namespace views;

MainWindow::MainWindow(const std::filesystem::path& database, const QString& worker)
    : m_worker(worker), m_text(m_document), m_results(database), m_sessions(m_results), m_place(worker),
      m_frameworks(worker, Preferences().python()), m_workspace(m_document, m_text, m_results, *this),
      m_runs(m_document, m_results, m_frameworks, worker), m_live(worker, m_place), m_recovery(m_workspace),
      m_runBar(new RunBar(m_document, m_place, m_frameworks)), m_banner(new Banner),
      m_canvas(new CanvasView(m_document, m_results, worker)),
      m_editors(new EditorTabs(m_canvas, new TextView(m_document, m_text), m_text)),
      m_panels(new Panels(*this, *m_editors)) {
    addMiddle();
    addLibrary();
    addInspector();
    addParameters();
    addResultViews();
    addMenus(*this);
    m_lessons = new Lessons(*this);
    connect(m_lessons, &Lessons::failed, m_banner, &Banner::tell);
    new TraceTab(*m_editors, *m_panels, m_results);
    connectRuns();
    connectMessages();
    connectComparing(*this);
    connect(&m_text, &WorkloadText::changed, this, &MainWindow::followEdits);
    connect(&m_workspace, &Workspace::saved, this, &MainWindow::followEdits);
    connect(&m_document.history(), &QUndoStack::cleanChanged, this, &MainWindow::followEdits);
    new FileDrop(*this, [this](const QStringList& paths) { openDropped(paths); });
    m_panels->restore();
    m_workspace.openExample(0);
    m_canvas->setFocus();
}

MainWindow::~MainWindow() {
    // The views refer to members, so they must go first, and the history must not report its own clearing.
    m_document.disconnect();
    m_document.history().disconnect();
    m_text.disconnect();
    delete m_lessons;
    delete m_presentation;
    delete m_panels;
    delete takeCentralWidget();
    qDeleteAll(findChildren<QDockWidget*>());
    delete m_runBar;
}

MainWindow& MainWindow::open(const std::filesystem::path& database, const QString& worker) {
    auto* window = new MainWindow(database, worker);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->show();
    return *window;
}

void MainWindow::addMiddle() {
    QToolBar* bar = addToolBar(tr("Run"));
    bar->setObjectName("run bar");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->addWidget(m_runBar);

    auto* offer = new RecoveryBar;
    connect(&m_recovery, &Recovery::offered, offer, &RecoveryBar::offer);
    connect(offer, &RecoveryBar::discardWanted, &m_recovery, &Recovery::discardOffered);
    connect(offer, &RecoveryBar::putOff, &m_recovery, &Recovery::putOfferOff);
    connect(offer, &RecoveryBar::restoreWanted, this, [this] {
        if (MainWindow* target = m_document.finishTyping() && !m_workspace.hasEdits() ? this : openAnother()) {
            m_recovery.restoreOfferedIn(target->recovery());
        }
    });

    auto* middle = new QWidget;
    auto* column = new QVBoxLayout(middle);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(offer);
    column->addWidget(m_banner);
    column->addWidget(m_editors, 1);
    setCentralWidget(middle);
    m_presentation = new Presentation(*this);
    m_welcome = new Welcome(*this);
}

void MainWindow::addLibrary() {
    auto* browser = new SessionBrowser(m_sessions, m_results);
    auto* library = new LibraryPanel(browser);
    Dock* dock = &m_panels->add(new Dock(*this, "library", tr("Library"), library), Panels::Side::Left,
                                tr("Examples, ops and stored sessions"));
    connect(library, &LibraryPanel::exampleChosen, &m_workspace, &Workspace::openExample);
    connect(library, &LibraryPanel::opChosen, this, [this](const QString& op) {
        m_document.addNode(op.toStdString());
        m_panels->reveal(nullptr);
    });
    connect(&m_workspace, &Workspace::opened, library, &LibraryPanel::markExample);

    m_sessionMenu = new SessionMenu(*this, *browser, m_worker);
    connect(m_sessionMenu, &SessionMenu::browserWanted, library, [this, dock, library, browser] {
        if (!browser->isVisible()) {
            library->setCurrentWidget(browser);
            m_panels->reveal(dock);
            browser->setFocus();
        }
    });
    connect(m_sessionMenu, &SessionMenu::failed, m_banner, &Banner::tell);
    connect(&m_workspace, &Workspace::importWanted, m_sessionMenu, &SessionMenu::importFile);
    connect(&m_runs, &RunController::sessionStarted, &m_sessions, &StoredSessions::refresh);
    connect(&m_runs, &RunController::runningChanged, &m_sessions,
            [this](bool isRunning) { m_sessions.setWatching(!isRunning); });
}

void MainWindow::addInspector() {
    auto* inspector = new Inspector(m_document, m_results, m_place);
    Dock* dock = &m_panels->add(new Dock(*this, "inspector", tr("Inspector"), inspector), Panels::Side::Right,
                                tr("The selected node, or else the workload"));
    connect(m_canvas, &CanvasView::nodeActivated, inspector, [this, dock, inspector] {
        m_panels->reveal(dock);
        inspector->editNode();
    });
    connect(&m_document, &Document::selectionChanged, dock, [this, dock] {
        if (!m_document.selection().empty() && dock->isVisible()) {
            dock->raise();
        }
    });
}

void MainWindow::addParameters() {
    auto* parameters = new ParametersPanel(m_document, m_results, m_place);
    Dock* dock = &m_panels->add(new Dock(*this, "parameters", tr("Parameters"), parameters), Panels::Side::Right,
                                tr("Values, sweeps, and sliders that measure one point live"));
    connect(m_runBar, &RunBar::sweepPressed, parameters, [this, dock, parameters] {
        m_panels->reveal(dock);
        parameters->editSweep();
    });
    connect(parameters, &ParametersPanel::pointWanted, &m_live, &LiveMeter::measure);
    connect(parameters, &ParametersPanel::pointNotWanted, &m_live, &LiveMeter::cancel);
    connect(&m_live, &LiveMeter::measured, parameters, &ParametersPanel::showPoint);
    connect(&m_live, &LiveMeter::failed, parameters, &ParametersPanel::showFailure);
    connect(&m_runs, &RunController::runningChanged, parameters, &ParametersPanel::setRunning);
}

void MainWindow::addResultViews() {
    for (const ViewEntry& entry : resultViews()) {
        ResultView* view = entry.make(m_document, m_results).release();
        auto* findings = qobject_cast<FindingsView*>(view);
        m_panels->add(new Dock(*this, entry.name, tr(entry.title), view, view->controls()),
                      findings != nullptr ? Panels::Side::LowerRight : Panels::Side::Bottom, tr(entry.summary));
        if (findings != nullptr) {
            new RemedyTrials(*this, *findings, *m_runBar);
        }
        connect(view, &ResultView::exportWanted, this, [this, view] { exportView(*view); });
    }
    connect(&m_results, &Results::sessionChanged, m_panels,
            [this] { m_panels->followResults(m_results.session() != nullptr); });
}

void MainWindow::connectRuns() {
    auto* status = new StatusBar;
    setStatusBar(status);
    const auto showSession = [this, status] { status->showSession(m_results.session()); };
    connect(m_runBar, &RunBar::runPressed, this, &MainWindow::run);
    connect(&m_workspace, &Workspace::sessionOpened, m_runBar,
            [this] { m_runBar->adoptSettings(m_results.session()->settings); });
    connect(&m_frameworks, &FrameworkCatalog::pythonChosen, this,
            [](const QString& python) { Preferences().setPython(python); });
    connect(m_runBar, &RunBar::stopPressed, &m_runs, &RunController::stop);
    connect(&m_runs, &RunController::progressed, status, &StatusBar::showProgress);
    connect(&m_runs, &RunController::runningChanged, m_runBar, &RunBar::setRunning);
    connect(&m_runs, &RunController::runningChanged, status, showSession);
    connect(&m_results, &Results::sessionChanged, status, [this, showSession] {
        if (!m_runs.isRunning()) {
            showSession();
        }
    });
}

void MainWindow::connectMessages() {
    connect(&m_document, &Document::refused, m_banner, &Banner::tell);
    connect(&m_text, &WorkloadText::refused, m_banner, &Banner::tell);
    connect(&m_results, &Results::failed, m_banner, &Banner::tell);
    connect(&m_sessions, &StoredSessions::failed, m_banner, &Banner::tell);
    connect(&m_workspace, &Workspace::failed, m_banner, &Banner::tell);
    connect(&m_place, &RunPlace::failed, m_banner, &Banner::tell);
    connect(m_runBar, &RunBar::failed, m_banner, &Banner::tell);
    connect(&m_runs, &RunController::failed, m_banner, &Banner::tell);
    connect(&m_recovery, &Recovery::failed, m_banner, &Banner::tell);
    // A maximized dock covers the banner.
    connect(m_banner, &Banner::told, this, [this] {
        if (centralWidget()->isHidden()) {
            m_panels->setMaximized(false);
        }
    });
    // A message is out of date once the user has got further.
    connect(&m_document.history(), &QUndoStack::indexChanged, m_banner, &QWidget::hide);
    connect(&m_place, &RunPlace::moved, m_banner, &QWidget::hide);
    connect(&m_text, &WorkloadText::discarded, m_banner, &QWidget::hide);
    connect(&m_workspace, &Workspace::opened, m_banner, &QWidget::hide);
    connect(&m_workspace, &Workspace::saved, m_banner, &QWidget::hide);
}

void MainWindow::run() {
    m_banner->hide();
    if (m_text.settle()) {
        m_runs.start(m_workspace.title(), m_runBar->choices(), m_place);
    }
}

void MainWindow::exportViewInFocus() {
    std::vector<QWidget*> candidates{m_panels->current() != nullptr ? m_panels->current()->content()
                                                                    : m_editors->currentWidget()};
    for (const Dock* dock : m_panels->on(Panels::Side::Bottom)) {
        candidates.push_back(dock->content());
    }
    for (QWidget* candidate : candidates) {
        if (auto* view = dynamic_cast<Exportable*>(candidate); view != nullptr && candidate->isVisible()) {
            exportView(*view);
            return;
        }
    }
    m_banner->tell(tr("Click the canvas or a view of the results first, to say what to export."));
}

void MainWindow::exportView(Exportable& view) {
    try {
        view.askAndExport(this);
    } catch (const Error& error) {
        m_banner->tell(tr("Cannot export: %1").arg(toQt(error.what())));
    }
}

MainWindow* MainWindow::openAnother() {
    try {
        m_panels->store();
        MainWindow& other = open(m_results.database(), m_worker);
        other.workspace().openBlank();
        other.panels().cascade();
        return &other;
    } catch (const Error& error) {
        m_banner->tell(tr("Cannot open a window: %1").arg(toQt(error.what())));
        return nullptr;
    }
}

void MainWindow::openDropped(const QStringList& paths) {
    bool isTaken = false;
    for (const QString& path : paths) {
        // Sessions all go into one list, but a workload needs a window to itself.
        if (isImportable(path) || !std::exchange(isTaken, true)) {
            m_workspace.openFile(path);
        } else if (MainWindow* other = openAnother()) {
            other->workspace().openFile(path);
        }
    }
}

void MainWindow::followEdits() {
    // Qt reads [*] as the place for the mark of unsaved edits, and a doubled one as itself.
    setWindowTitle(m_workspace.title().replace("[*]", "[*][*]").prepend("[*]") + " – Opscope");
    setWindowModified(m_workspace.hasEdits());
    m_recovery.noteChange();
}

bool MainWindow::focusNextPrevChild(bool isForward) {
    return focusNextStop(*this, isForward);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_workspace.mayLoseEdits());
    if (event->isAccepted()) {
        m_panels->store();
        m_recovery.retire();
    }
}

} // namespace opscope
