#include "app/window/panels.h"

#include "app/window/dock.h"
#include "app/window/preferences.h"

#include <QApplication>
#include <QHelpEvent>
#include <QLayout>
#include <QMainWindow>
#include <QScreen>
#include <QStatusBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTimer>
#include <QToolBar>
#include <QToolTip>

#include <algorithm>
#include <utility>

namespace opscope {
namespace {

constexpr QSize kPreferredSize(1600, 960);
/// For the title bar and borders, whose size is not known until the window is shown.
constexpr QMargins kFrameRoom(4, 44, 4, 8);
constexpr int kLeftWidth = 240;
constexpr int kRightWidth = 290;
constexpr int kBottomPercent = 47;
constexpr int kEmptyBottomPercent = 20;

Qt::DockWidgetArea areaOf(Panels::Side side) {
    if (side == Panels::Side::Bottom) {
        return Qt::BottomDockWidgetArea;
    }
    return side == Panels::Side::Left ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea;
}

} // namespace

Panels::Panels(QMainWindow& window, const QTabWidget& middle) : m_window(window), m_middle(middle) {
    window.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    window.installEventFilter(this);
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* focus) { followFocus(focus); });
}

Dock& Panels::add(Dock* dock, Side side, const QString& summary) {
    m_entries.push_back({dock, side, summary});
    return *dock;
}

Dock* Panels::named(const QString& name) const {
    const auto found =
        std::ranges::find(m_entries, name + " dock", [](const Entry& entry) { return entry.dock->objectName(); });
    return found == m_entries.end() ? nullptr : found->dock;
}

std::vector<Dock*> Panels::on(Side side) const {
    std::vector<Dock*> docks;
    for (const Entry& entry : m_entries) {
        if (entry.side == side) {
            docks.push_back(entry.dock);
        }
    }
    return docks;
}

int Panels::layoutVersion() const {
    QByteArray names;
    for (const Entry& entry : m_entries) {
        names += entry.dock->objectName().toUtf8();
    }
    return qChecksum(names);
}

void Panels::restore() {
    const Preferences stored;
    if (!m_window.restoreGeometry(stored.geometry())) {
        m_window.resize(kPreferredSize.boundedTo(m_window.screen()->availableSize().shrunkBy(kFrameRoom)));
    }
    reset();
    m_storedPlaces = stored.docks();
}

// Before the window shows, Qt would restore the docks' places but not their sizes.
void Panels::restorePlaces() {
    m_window.restoreState(std::exchange(m_storedPlaces, {}), layoutVersion());
    for (const Entry& entry : m_entries) {
        if (!entry.dock->isEnabled()) {
            entry.dock->hide();
        } else if (entry.dock->isFloating() && entry.dock->isVisible()) {
            // It has reached the screen before the window, which would cover it.
            QTimer::singleShot(0, entry.dock, &QWidget::raise);
        }
    }
}

void Panels::store() {
    Preferences().setLayout(m_window.saveGeometry(),
                            isMaximized() ? m_beforeMaximizing : m_window.saveState(layoutVersion()));
}

void Panels::reset() {
    setMaximized(false);
    for (const Entry& entry : m_entries) {
        entry.dock->setFloating(false);
        m_window.removeDockWidget(entry.dock);
    }
    for (const Side side : {Side::Left, Side::Right, Side::LowerRight, Side::Bottom}) {
        const std::vector<Dock*> docks = on(side);
        for (Dock* dock : docks) {
            m_window.addDockWidget(areaOf(side), dock);
            dock->show();
            if (dock != docks.front()) {
                m_window.tabifyDockWidget(docks.front(), dock);
            }
            dock->setVisible(dock->isEnabled());
        }
        docks.front()->raise();
    }
    m_window.resizeDocks({on(Side::Left).front(), on(Side::Right).front()}, {kLeftWidth, kRightWidth}, Qt::Horizontal);
    sizeBottom(m_hasResults ? kBottomPercent : kEmptyBottomPercent);
}

void Panels::sizeBottom(int percent) {
    const int height = m_window.height() * percent / 100;
    m_window.resizeDocks({on(Side::Bottom).front()}, {height}, Qt::Vertical);
    // While it lies under the other docks of its side, the lower one keeps level with those at the bottom.
    Dock* upper = on(Side::Right).front();
    Dock* lower = on(Side::LowerRight).front();
    if (!lower->isFloating() && m_window.dockWidgetArea(lower) == m_window.dockWidgetArea(upper) &&
        !m_window.tabifiedDockWidgets(upper).contains(lower)) {
        const int room = m_window.height() - m_window.menuWidget()->sizeHint().height() -
                         m_window.findChild<QToolBar*>()->sizeHint().height() -
                         m_window.statusBar()->sizeHint().height();
        m_window.resizeDocks({upper, lower}, {room - height, height}, Qt::Vertical);
    }
}

void Panels::followResults(bool hasResults) {
    constexpr int kSlack = 8;
    Dock* first = on(Side::Bottom).front();
    if (std::exchange(m_hasResults, hasResults) == hasResults || isMaximized() || first->isFloating() ||
        m_window.dockWidgetArea(first) != Qt::BottomDockWidgetArea) {
        return;
    }
    if (m_window.isVisible()) {
        // One session may follow another before the last change of height has been laid out.
        m_window.layout()->activate();
    }
    const int percent =
        (m_window.statusBar()->y() - m_window.centralWidget()->geometry().bottom()) * 100 / m_window.height();
    // A view's least height may have kept the results from shrinking all the way.
    if (hasResults && (percent <= kBottomPercent - kSlack || !m_window.isVisible())) {
        sizeBottom(kBottomPercent);
    } else if (!hasResults && std::abs(percent - kBottomPercent) < kSlack) {
        sizeBottom(kEmptyBottomPercent);
    }
}

void Panels::cascade() {
    constexpr int kStep = 32;
    if (!m_window.isMaximized()) {
        m_window.setGeometry(m_window.geometry().translated(kStep, kStep) &
                             m_window.screen()->availableGeometry().marginsRemoved(kFrameRoom));
    }
}

void Panels::reveal(Dock* dock) {
    if (m_revealer) {
        m_revealer(dock);
        return;
    }
    if (dock != m_current) {
        setMaximized(false);
    }
    if (dock != nullptr) {
        dock->reveal();
    } else {
        m_window.activateWindow();
        m_middle.currentWidget()->setFocus();
    }
    m_current = dock;
}

void Panels::focusNext(int step) {
    std::vector<Dock*> ring{nullptr};
    for (const Entry& entry : m_entries) {
        if (entry.dock->content()->isVisible()) {
            ring.push_back(entry.dock);
        }
    }
    const auto at = std::ranges::find(ring, m_current) - ring.begin();
    reveal(ring.at(static_cast<std::size_t>((at + step + std::ssize(ring)) % std::ssize(ring))));
}

void Panels::setMaximized(bool isMaximized) {
    if (isMaximized == this->isMaximized()) {
        return;
    }
    // Hiding and showing moves the focus about.
    Dock* const chosen = m_current != nullptr && !m_current->isHidden() ? m_current : nullptr;
    if (isMaximized) {
        m_beforeMaximizing = m_window.saveState(layoutVersion());
        for (const Entry& entry : m_entries) {
            entry.dock->setVisible(entry.dock == chosen);
        }
        m_window.centralWidget()->setVisible(chosen == nullptr || chosen->isFloating());
    } else {
        m_window.centralWidget()->show();
        m_window.restoreState(std::exchange(m_beforeMaximizing, {}), layoutVersion());
    }
    m_current = chosen;
    reveal(chosen);
}

void Panels::followFocus(QWidget* focus) {
    if (m_middle.isAncestorOf(focus)) {
        m_current = nullptr;
    }
    for (const Entry& entry : m_entries) {
        if (entry.dock->isAncestorOf(focus)) {
            m_current = entry.dock;
        }
    }
}

const Panels::Entry* Panels::entryOfTab(const QTabBar& bar, int index) const {
    const auto entry =
        std::ranges::find(m_entries, bar.tabText(index), [](const Entry& each) { return each.dock->windowTitle(); });
    return entry == m_entries.end() ? nullptr : &*entry;
}

void Panels::adopt(QTabBar& bar) {
    bar.setAccessibleName(tr("Panels"));
    bar.installEventFilter(this);
    connect(&bar, &QTabBar::tabBarClicked, this, [this, &bar](int index) {
        if (const Entry* entry = entryOfTab(bar, index)) {
            reveal(entry->dock);
        }
    });
}

// The window makes the docks' tab bars as it needs them: without names, ruled off, and with the titles as tooltips.
bool Panels::eventFilter(QObject* watched, QEvent* event) {
    auto* bar = qobject_cast<QTabBar*>(watched);
    if (bar == nullptr && event->type() == QEvent::Show && !m_storedPlaces.isEmpty()) {
        restorePlaces();
        // The layout may have been stored without results.
        followResults(std::exchange(m_hasResults, false));
    } else if (bar == nullptr && event->type() == QEvent::ChildPolished) {
        auto* added = qobject_cast<QTabBar*>(static_cast<QChildEvent*>(event)->child());
        if (added != nullptr && added->accessibleName().isEmpty()) {
            adopt(*added);
        }
    } else if (bar != nullptr && event->type() == QEvent::Show) {
        bar->setDrawBase(false);
    } else if (bar != nullptr && event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const Entry* entry = entryOfTab(*bar, bar->tabAt(help->pos()));
        QToolTip::showText(help->globalPos(), entry == nullptr ? QString() : entry->summary);
        return true;
    }
    return false;
}

} // namespace opscope
