#include "views/results/results_panel.h"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace opscope::views {

ResultsPanel::ResultsPanel(QWidget* parent) : QWidget(parent), m_tabs(new QTabBar), m_views(new QStackedWidget) {
    m_tabs->setObjectName("results");
    m_tabs->setUsesScrollButtons(false);
    auto* row = new QHBoxLayout;
    row->setContentsMargins(10, 2, 12, 0);
    row->addWidget(m_tabs);
    row->addStretch();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(m_views, 1);
    connect(m_tabs, &QTabBar::currentChanged, m_views, &QStackedWidget::setCurrentIndex);
}

void ResultsPanel::addView(const QString& title, QWidget* view, QWidget* controls) {
    const int index = m_views->addWidget(view);
    m_tabs->addTab(title);
    layout()->itemAt(0)->layout()->addWidget(controls);
    controls->setVisible(index == m_tabs->currentIndex());
    connect(m_tabs, &QTabBar::currentChanged, controls,
            [controls, index](int current) { controls->setVisible(current == index); });
}

} // namespace opscope::views
