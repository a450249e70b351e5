#include "app/window/canvas_replay.h"

#include "app/window/editor_tabs.h"
#include "app/window/main_window.h"
#include "views/canvas/canvas_view.h"
#include "views/replay/replay.h"
#include "views/replay/replay_bar.h"

#include <QLayout>

#include <utility>

namespace opscope {
namespace {

using views::Replay;

constexpr int kLeastCanvasHeight = 360;

} // namespace

CanvasReplay::CanvasReplay(MainWindow& window)
    : m_window(window), m_replay(new Replay(window.document(), window.results(), &window.canvas())),
      m_bar(new views::ReplayBar(*m_replay)) {
    window.canvas().showReplay(*m_replay);
    window.centralWidget()->layout()->addWidget(m_bar);
    connect(m_replay, &Replay::changed, this, [this] {
        if (!m_replay->isOn() && std::exchange(m_hasMaximized, false)) {
            m_window.panels().setMaximized(false);
        }
    });
    // It would share the processor with what is being timed.
    connect(&window.runs(), &RunController::runningChanged, this, [this](bool isRunning) {
        if (isRunning) {
            m_replay->setOn(false);
        }
    });
}

void CanvasReplay::toggle() {
    if (m_replay->isOn()) {
        m_replay->setOn(false);
        return;
    }
    m_window.editors().setCurrentIndex(0);
    m_window.panels().reveal(nullptr);
    m_replay->setOn(true);
    // Above the results, a small screen leaves no room for the replay's words beside the nodes.
    m_hasMaximized = m_replay->current() != nullptr && m_window.canvas().height() < kLeastCanvasHeight &&
                     !m_window.panels().isMaximized();
    if (m_hasMaximized) {
        m_window.panels().setMaximized(true);
    }
    m_bar->setFocus();
}

} // namespace opscope
