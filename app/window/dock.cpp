#include "app/window/dock.h"

#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMainWindow>
#include <QPainter>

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
    auto* holder = new QWidget;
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
    row->setContentsMargins(6, controls == nullptr ? 6 : 3, 8, 1);
    row->setSpacing(4);
    row->addWidget(new Grip);
    row->addWidget(m_title, controls == nullptr ? 1 : 0);
    if (controls != nullptr) {
        // However many controls there are, they must not push the window past the screen.
        controls->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        row->addWidget(controls, 1);
    }
    setTitleBarWidget(holderOf(m_bar));
    setWidget(holderOf(content));
    connect(this, &QDockWidget::visibilityChanged, this, &Dock::follow);
    connect(this, &QDockWidget::dockLocationChanged, this, [this] { follow(m_content->isVisible()); });
    connect(this, &QDockWidget::topLevelChanged, this, [this] { follow(true); });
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

// Qt parks a dock whose tab is behind outside the window, where it would go on redrawing and taking the focus.
void Dock::follow(bool isInSight) {
    m_content->setVisible(isInSight);
    m_bar->setVisible(isInSight);
    m_title->setVisible(isFloating() || std::ranges::all_of(m_window.tabifiedDockWidgets(this), &QWidget::isHidden));
}

} // namespace opscope
