#pragma once

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace opscope::views {

/// The tabs under the canvas. Each view's own controls share the row of the tabs.
class ResultsPanel : public QWidget {
public:
    explicit ResultsPanel(QWidget* parent = nullptr);

    void addView(const QString& title, QWidget* view, QWidget* controls);

private:
    QTabBar* m_tabs;
    QStackedWidget* m_views;
};

} // namespace opscope::views
