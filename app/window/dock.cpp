#include "app/window/dock.h"

#include "app/window/tab_stops.h"
#include "views/theme/colours.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMainWindow>
#include <QPainter>
#include <QPushButton>
#include <QTimer>

#include <algorithm>

namespace opscope {
namespace {

class Grip : public QWidget {
public:
    Grip() {
        setFixedSize(10, 16);
        setCursor(Qt::OpenHandCursor);
        setToolTip(tr("Drag to move this panel, or double-click to float it"));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        for (const int x : {1, 5}) {
            for (const int y : {3, 7, 11}) {
                painter.fillRect(x, y, 2, 2, views::colours().disabled);
            }
        }
    }
};

/// A dock takes its size limits from its widgets, and those of a hidden one are zero. So what gets hidden lies inside.
QWidget* holderOf(QWidget* inner) {
    auto* holder = new QFrame;
    auto* layout = new QVBoxLayout(holder);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(inner);
    return holder;
}

} // namespace

Dock::Dock(QMainWindow& window, const QString& name, const QString& title, QWidget* content, QWidget* controls)
    : QDockWidget(title, &window), m_window(window), m_content(content), m_bar(new QWidget),
      m_title(views::plainLabel(title.toUpper(), "caption")) {
    setObjectName(name + " dock");
    auto* row = new QHBoxLayout(m_bar);
    row->setContentsMargins(6, 2, 4, 1);
    row->setSpacing(4);
    row->addWidget(new Grip);
    row->addWidget(m_title);
    if (controls == nullptr) {
        row->addStretch();
    } else {
        // However many controls there are, they must not push the window past the screen.
        controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        row->addWidget(controls, 1);
    }
    QPushButton* closer =
        views::quietButton("close " + name, "×", tr("Close this panel. The View menu opens it again."));
    closer->setAccessibleName(tr("Close %1").arg(title));
    closer->setProperty("role", "closer");
    closer->setFocusPolicy(Qt::NoFocus); // The View menu does it for the keyboard.
    connect(closer, &QPushButton::clicked, this, &QWidget::close);
    row->addWidget(closer);
    setTitleBarWidget(holderOf(m_bar));
    setWidget(holderOf(content));
    connect(this, &QDockWidget::visibilityChanged, this, &Dock::follow);
    connect(this, &QDockWidget::dockLocationChanged, this, [this] { follow(m_content->isVisible()); });
    connect(this, &QDockWidget::topLevelChanged, this, [this](bool isFloating) {
        // With a title bar of its own, it gets no frame from the desktop.
        views::setRole(*titleBarWidget(), isFloating ? "floatingTitle" : "");
        views::setRole(*widget(), isFloating ? "floating" : "");
        follow(true);
    });
}

void Dock::reveal() {
    show();
    raise();
    follow(true);
    if (isFloating()) {
        activateWindow();
    }
    m_content->setFocus();
}

QWidget* Dock::lend() {
    m_isLent = true;
    return m_content;
}

void Dock::takeBack() {
    m_isLent = false;
    widget()->layout()->addWidget(m_content);
    m_content->setVisible(!m_bar->isHidden());
}

bool Dock::focusNextPrevChild(bool isForward) {
    return focusNextStop(*window(), isForward);
}

// Qt parks a dock whose tab is behind outside the window, where it would go on redrawing and taking the focus.
void Dock::follow(bool isInSight) {
    m_content->setVisible(isInSight || m_isLent);
    m_bar->setVisible(isInSight);
    // Once the other docks have moved too, it is known whether a tab names this one.
    QTimer::singleShot(0, this, [this] {
        m_title->setVisible(isFloating() ||
                            std::ranges::all_of(m_window.tabifiedDockWidgets(this), &QWidget::isHidden));
    });
}

} // namespace opscope
