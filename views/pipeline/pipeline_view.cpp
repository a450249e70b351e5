#include "views/pipeline/pipeline_view.h"

#include "engine/analysis/worker_lanes.h"
#include "engine/edit/paths.h"
#include "views/pipeline/function_table.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/pipeline_export.h"
#include "views/pipeline/stage_flow.h"
#include "views/results/point_chooser.h"
#include "views/results/python_points.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>

namespace opscope::views {

PipelineView::PipelineView(Document& document, Results& results)
    : ResultView(document, results), m_page(new QScrollArea), m_flow(new StageFlow), m_lanes(new LanesPlot),
      m_functions(new FunctionTable), m_functionNote(plainLabel({}, "muted")) {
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
    setContent(m_page);
    addControl(new PointChooser(results));

    const auto select = [&document](const QString& path) { document.select({path.toStdString()}); };
    connect(m_flow, &StageFlow::nodeChosen, this, select);
    connect(m_lanes, &LanesPlot::nodeChosen, this, select);
    connect(m_functions, &DataTable::rowChosen, this,
            [this, select](std::size_t row) { select(m_functions->nodeOf(row)); });
}

QString PipelineView::present() {
    if (showsTrace()) {
        return traceLacks(tr("stages"));
    }
    if (QString reason = whyNoPoint(tr("see where the time of data stages, a mapspec or a call goes"));
        !reason.isEmpty()) {
        return reason;
    }
    if (QString reason = pythonLacks(*results().point(), tr("figures for stages or functions")); !reason.isEmpty()) {
        return reason;
    }
    m_record = results().reader().pipeline(results().point()->id);
    if (m_record.isEmpty()) {
        return tr("This point ran no stream, mapspec or call. A strategy may have inlined them, so try another point; "
                  "or add data stages from Nodes, and press Run.");
    }
    const PipelineReport report = reportPipeline(*results().point(), m_record);
    m_flow->present(report);
    m_flow->setVisible(!report.stages.empty());
    m_lanes->present(workerLanesOf(m_record), report.stages);
    m_lanes->setVisible(!m_record.profile.events.empty());
    m_functions->present(report.functions);
    m_functions->setVisible(!report.functions.empty());
    m_page->setFocusProxy(report.stages.empty() ? static_cast<QWidget*>(m_functions) : m_flow);
    m_functionNote->setText(toQt(report.functionNote));
    m_functionNote->setVisible(!report.functionNote.empty());
    markSelection();
    return {};
}

void PipelineView::markSelection() {
    std::set<std::string> nodes;
    // Another view may have selected an op in the body of a stage or a function. That marks the nearest one round it.
    std::set<std::string> known;
    for (const StageProfile& stage : m_record.profile.stages) {
        known.insert(stage.node);
    }
    for (const FunctionProfile& function : m_record.profile.functions) {
        known.insert(function.node);
    }
    for (std::string path : document().selection()) {
        while (!path.empty() && !known.contains(path)) {
            path = graphPathOf(path);
        }
        if (!path.empty()) {
            nodes.insert(path);
        }
    }
    m_flow->markNodes(nodes);
    m_lanes->markNodes(nodes);
    m_functions->markNodes(nodes);
}

void PipelineView::writePicture(const std::filesystem::path& path) {
    exportPipeline(exportHeading(true) + " · " + conditions(), *results().point(), m_record, path);
}

CsvTable PipelineView::tableOfData() {
    return pipelineTable(reportPipeline(*results().point(), m_record));
}

} // namespace opscope::views
