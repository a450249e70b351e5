#include "app/cli/pipeline_output.h"

#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/analysis/pipeline.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/errors.h"
#include "engine/measure/units.h"
#include "engine/store/id_text.h"
#include "engine/workload/json_access.h"
#include "engine/workload/text_pieces.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::cli {
namespace {

std::string stageTable(const PipelineReport& report) {
    Table table({{"stage"},
                 {"op"},
                 {"workers", kRight},
                 {"elements", kRight},
                 {"throughput", kRight},
                 {"alone", kRight},
                 {"own", kRight},
                 {"starved", kRight},
                 {"blocked", kRight},
                 {"queue fill", kRight},
                 {"by worker"},
                 {""}});
    for (const StageRow& row : report.stages) {
        const StageProfile& stage = row.stage;
        table.addRow({std::string(2 * static_cast<std::size_t>(row.depth), ' ') + stage.node, stage.op,
                      std::to_string(stage.workers), std::to_string(stage.elements), formatRate(row.throughput),
                      formatRate(row.rateAlone), formatDuration(stage.ownNs), formatDuration(stage.starvedNs),
                      formatDuration(stage.blockedNs), formatQueue(stage), formatShares(stage),
                      row.isBottleneck ? "<- bottleneck" : ""});
    }
    return table.text() + onOneLine(report.verdict) + "\n";
}

std::string functionTable(const PipelineReport& report) {
    Table table({{"function"},
                 {"executor"},
                 {"storage"},
                 {"workers", kRight},
                 {"calls", kRight},
                 {"time", kRight},
                 {"CPU time", kRight},
                 {"peak memory", kRight},
                 {"overhead per iteration", kRight}});
    for (const auto& [function, overheadNs] : report.functions) {
        table.addRow({function.node, function.executor, function.storage, std::to_string(function.workers),
                      std::to_string(function.calls), formatDuration(function.wallNs), formatDuration(function.cpuNs),
                      formatBytes(function.peakBytes), overheadNs ? formatDuration(*overheadNs) : "-"});
    }
    return table.text() + (report.functionNote.empty() ? "" : report.functionNote + "\n");
}

std::string tablesOf(const Session& session, const Point& point, const PipelineRecord& record) {
    std::string text =
        fmt::format("\nPipeline of point {}, {}", idText(point.id), onOneLine(pointCaption(session, point)));
    if (record.isEmpty()) {
        return text + (point.timeNs ? ": it ran no stream, mapspec or call\n" : ": it has no time\n");
    }
    const PipelineReport report = reportPipeline(point, record);
    text += " (for one call; times are summed over workers)\n";
    text += report.stages.empty() ? "" : stageTable(report);
    text += report.stages.empty() || report.functions.empty() ? "" : "\n";
    return text + (report.functions.empty() ? "" : functionTable(report));
}

std::vector<const Point*> pointsNamed(const Session& session, const std::string& ids) {
    std::vector<const Point*> points;
    for (const std::string_view id : splitAt(ids, ',')) {
        const auto point = std::ranges::find(session.points, id, [](const Point& each) { return idText(each.id); });
        if (point == session.points.end()) {
            throw InputError(fmt::format("--pipeline: this session has no point '{}'; give `all`{}", id,
                                         session.points.empty()
                                             ? ""
                                             : fmt::format(", or ids from {} to {}", idText(session.points.front().id),
                                                           idText(session.points.back().id))));
        }
        points.push_back(&*point);
    }
    return points;
}

JsonObject stageAsJson(const StageRow& row) {
    const StageProfile& stage = row.stage;
    JsonList shares;
    for (const StageShare& share : stage.shares) {
        shares.emplace_back(
            JsonObject{{"lane", std::int64_t{share.lane}}, {"elements", share.elements}, {"own_ns", share.ownNs}});
    }
    return {{"stage", static_cast<std::int64_t>(row.index)},
            {"node", stage.node},
            {"op", stage.op},
            {"consumer", stage.consumer < 0 ? JsonValue() : JsonValue(std::int64_t{stage.consumer})},
            {"in_body", stage.isInBody},
            {"workers", std::int64_t{stage.workers}},
            {"elements", stage.elements},
            {"elements_per_second", orNull(row.throughput)},
            {"elements_per_second_alone", orNull(row.rateAlone)},
            {"own_ns", stage.ownNs},
            {"starved_ns", stage.starvedNs},
            {"blocked_ns", stage.blockedNs},
            {"queue_capacity", row.queueShare ? JsonValue(stage.queueCapacity) : JsonValue()},
            {"queue_fill", row.queueShare ? JsonValue(stage.queueFill) : JsonValue()},
            {"bottleneck", row.isBottleneck},
            {"by_worker", std::move(shares)}};
}

JsonObject functionAsJson(const FunctionRow& row) {
    const FunctionProfile& function = row.function;
    return {{"node", function.node},
            {"executor", orNull(function.executor)},
            {"storage", orNull(function.storage)},
            {"workers", std::int64_t{function.workers}},
            {"calls", function.calls},
            {"tasks", function.tasks},
            {"wall_ns", function.wallNs},
            {"overhead_ns", function.overheadNs},
            {"overhead_per_iteration_ns", orNull(row.overheadPerIterationNs)},
            {"cpu_ns", function.cpuNs},
            {"peak_bytes", function.peakBytes}};
}

} // namespace

std::string pipelineTables(const Session& session, const SessionReader& reader,
                           const std::optional<std::string>& choice) {
    const auto tablesAt = [&](const Point& point) {
        return tablesOf(session, point, reader.pipeline(point.id, false));
    };
    std::string text;
    if (choice && *choice != "all") {
        for (const Point* point : pointsNamed(session, *choice)) {
            text += tablesAt(*point);
        }
        return text;
    }
    Session profiled{.workload = session.workload};
    std::ranges::copy_if(session.points, std::back_inserter(profiled.points),
                         [&](const Point& point) { return !reader.pipeline(point.id, false).isEmpty(); });
    if (profiled.points.empty()) {
        return choice ? "\nNo point of this session ran a stream, a mapspec or a call.\n" : "";
    }
    if (choice || profiled.points.size() == 1) {
        for (const Point& point : profiled.points) {
            text += tablesAt(point);
        }
        return text;
    }
    return tablesAt(*defaultPoint(profiled)) +
           fmt::format("For other points: opscope-cli show {} --pipeline all, or ids from {} to {}\n",
                       static_cast<std::int64_t>(session.summary.id), idText(profiled.points.front().id),
                       idText(profiled.points.back().id));
}

JsonObject pipelineAsJson(const Point& point, const PipelineRecord& record) {
    const PipelineReport report = reportPipeline(point, record);
    JsonList stages;
    JsonValue bottleneck;
    for (const StageRow& row : report.stages) {
        stages.emplace_back(stageAsJson(row));
        if (row.isBottleneck) {
            bottleneck = row.stage.node;
        }
    }
    JsonList functions;
    for (const FunctionRow& row : report.functions) {
        functions.emplace_back(functionAsJson(row));
    }
    return {{"stages", std::move(stages)},
            {"bottleneck", std::move(bottleneck)},
            {"bottleneck_reason", orNull(report.verdict)},
            {"functions", std::move(functions)},
            {"overhead_per_iteration_ns", orNull(report.overheadPerIterationNs)}};
}

} // namespace opscope::cli
