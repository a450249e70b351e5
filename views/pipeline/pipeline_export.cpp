#include "views/pipeline/pipeline_export.h"

#include "engine/analysis/worker_lanes.h"
#include "views/pipeline/function_table.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/stage_flow.h"
#include "views/results/picture.h"
#include "views/theme/text.h"

namespace opscope::views {

void exportPipeline(const QString& heading, const Point& point, const PipelineRecord& record,
                    const std::filesystem::path& path) {
    const PipelineReport report = reportPipeline(point, record);
    Picture picture(heading);
    StageFlow flow;
    LanesPlot lanes;
    FunctionTable functions;
    if (!report.stages.empty()) {
        flow.present(report);
        flow.resize(Picture::kWidth, flow.heightForWidth(Picture::kWidth));
        picture.add(flow.height(), [&](QPainter& painter) { flow.paint(painter); });
    }
    if (!record.profile.events.empty()) {
        lanes.present(workerLanesOf(record), report.stages);
        lanes.resize(Picture::kWidth, lanes.comfortableHeight());
        picture.add(lanes.height(), [&](QPainter& painter) { lanes.paint(painter); });
    }
    if (!report.functions.empty()) {
        functions.present(report.functions);
        functions.addTo(picture);
        picture.addNote(toQt(report.functionNote));
    }
    picture.write(path);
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
