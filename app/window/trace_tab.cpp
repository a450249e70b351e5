#include "app/window/trace_tab.h"

#include "app/window/dock.h"
#include "app/window/editor_tabs.h"
#include "app/window/panels.h"
#include "engine/analysis/trace_overview.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

#include <utility>

namespace opscope {
namespace {

QLabel* paragraph(const QString& text, const char* role = "") {
    QLabel* label = views::plainLabel(text, role);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long word from the file must not widen the page.
    label->setMinimumWidth(1);
    return label;
}

} // namespace

TraceTab::TraceTab(EditorTabs& tabs, Panels& panels, views::Results& results)
    : QScrollArea(&tabs), m_tabs(tabs), m_panels(panels), m_results(results) {
    setObjectName("trace");
    setAccessibleName(tr("The imported trace"));
    setWidgetResizable(true);
    hide();
    connect(&results, &views::Results::sessionChanged, this, &TraceTab::follow);
}

void TraceTab::follow() {
    const Session* session = m_results.session();
    if (session == nullptr || !isTrace(*session)) {
        if (std::exchange(m_shown, std::nullopt)) {
            if (m_tabs.currentWidget() == this) {
                m_tabs.setCurrentIndex(0);
            }
            m_tabs.removeTab(m_tabs.indexOf(this));
        }
        return;
    }
    setWidget(makePage(*session));
    if (!m_shown) {
        m_tabs.setTabToolTip(m_tabs.addTab(this, tr("Trace")), tr("What the imported trace holds"));
    }
    if (std::exchange(m_shown, session->summary.id) != session->summary.id) {
        m_tabs.setCurrentWidget(this);
        raiseViewOfTrace();
    }
}

QWidget* TraceTab::makePage(const Session& trace) {
    using views::toQt;
    auto* close = views::quietButton("close trace", tr("Close the trace"), tr("It stays among the sessions"));
    connect(close, &QPushButton::clicked, &m_results, &views::Results::clear, Qt::QueuedConnection);
    auto* heading = new QHBoxLayout;
    heading->addWidget(paragraph(toQt(trace.summary.name), "title"), 1);
    heading->addWidget(close, 0, Qt::AlignTop);

    auto* facts = new QFormLayout;
    facts->setHorizontalSpacing(18);
    for (const auto& [name, value] : traceFacts(trace)) {
        facts->addRow(views::plainLabel(toQt(name), "muted"), paragraph(toQt(value)));
    }

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(20, 14, 14, 14);
    column->setSpacing(10);
    column->addLayout(heading);
    column->addLayout(facts);
    for (const Disturbance& flaw : trace.disturbances) {
        column->addWidget(paragraph(toQt(flaw.text), "stale"));
    }
    column->addWidget(paragraph(tr("A trace of PyTorch's profiler has no workload to draw or run. Timeline, Breakdown "
                                   "and Placement show it. The Canvas tab still holds your own workload, and Run "
                                   "measures that."),
                                "muted"));
    column->addStretch();
    return page;
}

void TraceTab::raiseViewOfTrace() const {
    const QStringList needingWorkload{"scaling dock", "pipeline dock", "code dock"};
    Dock* timeline = nullptr;
    for (Dock* dock : m_panels.on(Panels::Side::Bottom)) {
        if (!needingWorkload.contains(dock->objectName()) && dock->content()->isVisible()) {
            return;
        }
        timeline = dock->objectName() == "timeline dock" ? dock : timeline;
    }
    if (timeline != nullptr) {
        timeline->show();
        timeline->raise();
    }
}

} // namespace opscope
