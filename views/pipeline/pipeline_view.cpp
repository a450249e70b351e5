#include "views/pipeline/pipeline_view.h"

#include "engine/errors.h"
#include "views/pipeline/function_table.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/pipeline_export.h"
#include "views/pipeline/stage_flow.h"
#include "views/results/image_export.h"
#include "views/results/point_chooser.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedLayout>

namespace opscope::views {
namespace {

QString whyEmpty(const Point* point) {
    if (point == nullptr) {
        return QObject::tr("Press Run on a workload with data stages, a mapspec or a call to see where its time goes.");
    }
    if (point->status != PointStatus::Ok) {
        return toQt(statusName(point->status)) + ": " + toQt(point->reason);
    }
    return QObject::tr(
        "This point ran no stream, mapspec or call. A strategy may have inlined them, so try another point; "
        "or add data stages from Nodes, and press Run.");
}

} // namespace

PipelineView::PipelineView(Document& document, Results& results, QWidget* parent)
    : QWidget(parent), m_document(document), m_results(results), m_flow(new StageFlow), m_lanes(new LanesPlot),
      m_functions(new FunctionTable), m_functionNote(plainLabel({}, "muted")), m_page(new QScrollArea),
      m_empty(plainLabel({}, "empty")), m_pages(new QStackedLayout(this)), m_controls(new QWidget),
      m_export(new QPushButton(tr("Export…"))) {
    m_empty->setObjectName("no pipeline");
    m_empty->setMargin(24);
    m_functionNote->setWordWrap(true);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(17, 6, 14, 2);
    column->setSpacing(2);
    column->addWidget(m_flow);
    column->addWidget(m_lanes, 1);
    column->addWidget(m_functions);
    column->addWidget(m_functionNote);
    column->addStretch();
    m_page->setWidget(content);
    m_page->setWidgetResizable(true);
    m_page->setFocusPolicy(Qt::NoFocus);
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_page);

    m_export->setObjectName("export");
    m_export->setProperty("role", "quiet");
    auto* row = new QHBoxLayout(m_controls);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(new PointChooser(results));
    row->addWidget(m_export);

    const auto select = [this](const QString& path) { m_document.select({path.toStdString()}); };
    connect(m_flow, &StageFlow::nodeChosen, this, select);
    connect(m_lanes, &LanesPlot::nodeChosen, this, select);
    connect(m_functions, &QTreeWidget::itemClicked, this,
            [select](const QTreeWidgetItem* item) { select(item->text(0)); });
    connect(m_export, &QPushButton::clicked, this, &PipelineView::exportView);
    connect(&document, &Document::selectionChanged, this, &PipelineView::markSelectedNodes);
    connect(&results, &Results::pointChanged, this, &PipelineView::refresh);
}

void PipelineView::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void PipelineView::refresh() {
    if (!isVisible()) {
        return; // During a run the window shares the processor with what is being timed.
    }
    const PipelineRecord record = m_results.readPipeline();
    m_export->setEnabled(!record.isEmpty());
    m_pages->setCurrentWidget(record.isEmpty() ? static_cast<QWidget*>(m_empty) : m_page);
    if (record.isEmpty()) {
        m_empty->setText(whyEmpty(m_results.point()));
        return;
    }
    const PipelineReport report = reportPipeline(*m_results.point(), record);
    m_flow->present(report);
    m_flow->setVisible(!report.stages.empty());
    m_lanes->present(timelineOf(record), report.stages);
    m_lanes->setVisible(!record.profile.events.empty());
    m_functions->present(report.functions);
    m_functions->setVisible(!report.functions.empty());
    m_functionNote->setText(toQt(report.functionNote));
    m_functionNote->setVisible(!report.functionNote.empty());
    markSelectedNodes();
}

void PipelineView::markSelectedNodes() {
    const std::set<std::string> nodes(m_document.selection().begin(), m_document.selection().end());
    m_flow->markNodes(nodes);
    m_lanes->markNodes(nodes);
    m_functions->markNodes(nodes);
}

void PipelineView::exportView() {
    if (!m_export->isEnabled()) {
        emit failed(tr("There is no pipeline to export yet. Press Run first."));
        return;
    }
    const std::optional<std::filesystem::path> path = askForImagePath(this, tr("Export the pipeline"));
    try {
        if (const Point* point = m_results.point(); path && point != nullptr) {
            exportPipeline(*m_results.session(), *point, m_results.readPipeline(), *path);
        }
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
    }
}

} // namespace opscope::views
