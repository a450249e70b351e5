#include "views/pipeline/pipeline_export.h"

#include "views/pipeline/function_table.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/stage_flow.h"
#include "views/results/image_export.h"
#include "views/theme/theme.h"

#include <QPainter>

namespace opscope::views {
namespace {

constexpr int kWidth = 1200;
constexpr int kMargin = 18;
constexpr int kInnerWidth = kWidth - (2 * kMargin);
constexpr int kHeadingHeight = 32;
constexpr int kNoteHeight = 16;
constexpr int kGap = 8;

struct Section {
    int height = 0;
    std::function<void(QPainter&)> paint;
};

Section lineOf(const QString& text, int height, const QFont& font, const QColor& colour) {
    return {height,
            [=](QPainter& painter) { drawLine(painter, QRectF(0, 0, kInnerWidth, height), text, font, colour); }};
}

} // namespace

void exportPipeline(const QString& heading, const Point& point, const PipelineRecord& record,
                    const std::filesystem::path& path) {
    const PipelineReport report = reportPipeline(point, record);
    std::vector<Section> sections{lineOf(heading, kHeadingHeight, textFont(15, QFont::DemiBold), colours().text)};

    StageFlow flow;
    LanesPlot lanes;
    FunctionTable functions;
    if (!report.stages.empty()) {
        flow.present(report);
        flow.resize(kInnerWidth, flow.heightForWidth(kInnerWidth));
        sections.push_back({flow.height(), [&](QPainter& painter) { flow.paint(painter); }});
    }
    if (!record.profile.events.empty()) {
        lanes.present(timelineOf(record), report.stages);
        lanes.resize(kInnerWidth, lanes.comfortableHeight());
        sections.push_back({lanes.height(), [&](QPainter& painter) { lanes.paint(painter); }});
    }
    if (!report.functions.empty()) {
        functions.present(report.functions);
        sections.push_back(
            {functions.paintedHeight(), [&](QPainter& painter) { functions.paint(painter, kInnerWidth); }});
        sections.push_back(lineOf(toQt(report.functionNote), kNoteHeight, textFont(11), colours().muted));
    }
    QSize size(kWidth, 2 * kGap);
    for (const Section& section : sections) {
        size.rheight() += section.height + kGap;
    }
    writeImage(path, size, [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), colours().paper);
        painter.translate(kMargin, kGap);
        for (const Section& section : sections) {
            section.paint(painter);
            painter.translate(0, section.height + kGap);
        }
    });
}

CsvTable pipelineTable(const PipelineReport& report) {
    CsvTable table{"node",
                   "op",
                   "workers",
                   "elements",
                   "elements_per_second",
                   "own_ns",
                   "starved_ns",
                   "blocked_ns",
                   "queue_share",
                   "bottleneck",
                   "executor",
                   "storage",
                   "calls",
                   "wall_ns",
                   "cpu_ns",
                   "peak_bytes",
                   "overhead_per_iteration_ns"};
    constexpr std::size_t kColumns = 17;
    for (const StageRow& row : report.stages) {
        const StageProfile& stage = row.stage;
        JsonList cells{stage.node,
                       stage.op,
                       std::int64_t{stage.workers},
                       stage.elements,
                       cellOf(row.throughput),
                       stage.ownNs,
                       stage.starvedNs,
                       stage.blockedNs,
                       cellOf(row.queueShare),
                       row.isBottleneck};
        cells.resize(kColumns);
        table.addRow(cells);
    }
    for (const auto& [function, overheadNs] : report.functions) {
        const JsonValue none;
        table.addRow({function.node, none, std::int64_t{function.workers}, none, none, none, none, none, none, none,
                      function.executor, function.storage, function.calls, function.wallNs, function.cpuNs,
                      function.peakBytes, cellOf(overheadNs)});
    }
    return table;
}

} // namespace opscope::views
