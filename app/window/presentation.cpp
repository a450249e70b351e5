#include "app/window/presentation.h"

#include "app/window/dock.h"
#include "app/window/lessons.h"
#include "app/window/main_window.h"
#include "views/bars/message_bars.h"
#include "views/presenting/stage.h"
#include "views/replay/replay.h"

#include <QCoreApplication>
#include <QMenu>
#include <QScreen>
#include <QWindow>

namespace opscope {

using views::Stage;

Presentation::Presentation(MainWindow& window) : m_window(window), m_canvasReplay(window) {
    window.installEventFilter(this);
}

Presentation::~Presentation() {
    giveBack();
    delete m_stage;
    qDeleteAll(m_retired);
}

void Presentation::addActionsTo(QMenu& menu) {
    menu.addAction(tr("&Present"), QKeySequence("F11"), this, [this] { m_stage == nullptr ? enter() : leave(); });
    menu.addAction(tr("Repla&y the call on the canvas"), QKeySequence("F7"), this,
                   [this] { m_stage == nullptr ? m_canvasReplay.toggle() : replay().setOn(!replay().isOn()); });
}

void Presentation::enter() {
    if (m_stage != nullptr || !m_window.document().finishTyping()) {
        return;
    }
    Panels& panels = m_window.panels();
    const Dock* current = panels.current();
    m_stage = new Stage(m_window.document(), m_window.results(), replay());
    borrowViews();
    shareKeys();
    followRuns();
    const auto show = [this](const Dock* dock) { m_stage->showView(dock != nullptr ? dock->content() : nullptr); };
    panels.divert(show);
    if (!replay().isOn()) {
        show(current);
    }
    connect(m_stage, &Stage::leaveWanted, this, &Presentation::leave);
    m_stage->installEventFilter(this);
    m_window.windowHandle()->installEventFilter(this);
    m_stage->setGeometry(m_window.screen()->geometry());
    m_stage->showFullScreen();
    m_stage->activateWindow();
    m_stage->setFocus();
}

QWidget* Presentation::borrow(Dock& dock) {
    m_lenders.push_back(&dock);
    return dock.lend();
}

void Presentation::borrowViews() {
    for (const Panels::Side side : {Panels::Side::LowerRight, Panels::Side::Bottom}) {
        for (Dock* dock : m_window.panels().on(side)) {
            m_stage->addView(dock->windowTitle(), borrow(*dock), side == Panels::Side::LowerRight);
        }
    }
    if (Lessons* lessons = &m_window.lessons(); lessons->isOpen()) {
        m_stage->setLesson(borrow(lessons->dock()), [lessons](int delta) { lessons->step(delta); });
        connect(lessons, &Lessons::changed, m_stage, [stage = m_stage] { stage->showView(nullptr); });
    }
}

/// A shortcut works only in a window that has its action.
void Presentation::shareKeys() {
    const QStringList shared{"F11", "F7", "Ctrl+R", "Ctrl+.", "Ctrl+Q", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+1"};
    for (QAction* action : m_window.findChildren<QAction*>()) {
        const QString keys = action->shortcut().toString();
        if (action->shortcutContext() == Qt::WindowShortcut && (shared.contains(keys) || keys.startsWith("Alt+"))) {
            m_stage->addAction(action);
        }
    }
}

void Presentation::followRuns() {
    RunController* runs = &m_window.runs();
    Stage* stage = m_stage;
    const auto showRunning = [stage](bool isRunning) { stage->showRun(isRunning ? tr("Measuring") : QString()); };
    showRunning(runs->isRunning());
    connect(stage, &Stage::runWanted, &m_window, &MainWindow::run);
    connect(stage, &Stage::stopWanted, runs, &RunController::stop);
    connect(runs, &RunController::runningChanged, stage, showRunning);
    connect(runs, &RunController::progressed, stage,
            [stage](int, int, const QString& text) { stage->showRun(tr("Measuring · %1").arg(text)); });
    // The window's own banner lies behind the stage.
    connect(m_window.findChild<views::Banner*>(), &views::Banner::told, &stage->banner(), &views::Banner::tell);
}

void Presentation::giveBack() {
    for (Dock* dock : std::exchange(m_lenders, {})) {
        dock->takeBack();
        Stage::sharpen(*dock, 1);
    }
}

void Presentation::leave() {
    if (m_stage == nullptr) {
        return;
    }
    Stage* stage = std::exchange(m_stage, nullptr);
    m_retired.removeAll(nullptr);
    stage->hide();
    giveBack();
    // This may be one of its own events.
    stage->deleteLater();
    m_retired += stage;
    m_window.panels().divert({});
    m_window.activateWindow();
}

bool Presentation::eventFilter(QObject* watched, QEvent* event) {
    if (watched == &m_window && event->type() == QEvent::Close) {
        // A question about unsaved edits must not lie behind the stage.
        leave();
    } else if (watched == &m_window && event->type() == QEvent::WindowActivate && m_stage != nullptr) {
        // A question has raised the window, whose panels are lent to the stage.
        m_stage->raise();
        m_stage->activateWindow();
    } else if (watched == m_stage && event->type() == QEvent::WindowActivate) {
        m_window.windowHandle()->removeEventFilter(this);
    } else if (m_stage != nullptr && watched == m_window.windowHandle() && event->type() == QEvent::KeyPress) {
        // Until the desktop has handed the focus over, a key that is meant for the stage would edit the canvas.
        QCoreApplication::sendEvent(m_stage, event);
        return true;
    }
    return false;
}

} // namespace opscope
