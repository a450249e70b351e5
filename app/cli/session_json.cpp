#include "app/cli/session_json.h"

#include "app/cli/pipeline_output.h"
#include "engine/measure/point_names.h"
#include "engine/workload/json_access.h"

namespace opscope::cli {
namespace {

JsonValue partOf(const std::optional<Estimate>& estimate, double Estimate::* field) {
    return estimate ? JsonValue((*estimate).*field) : JsonValue();
}

JsonValue countsAsJson(const Point& point) {
    if (!point.isTraced()) {
        return {};
    }
    const CallCounts& counts = point.counts;
    return JsonObject{{"kernels", counts.kernels},
                      {"launches", counts.launches},
                      {"transfers", counts.transfers},
                      {"transfer_bytes", counts.transferBytes},
                      {"syncs", counts.syncs}};
}

JsonValue partsAsJson(const Point& point) {
    JsonObject parts;
    for (const OverheadPart& part : point.overheadParts) {
        parts.emplace_back(part.kind, orNull(part.totalNs));
    }
    return point.overheadNs ? JsonValue(parts) : JsonValue();
}

JsonObject pointAsJson(const Point& point, const Session& session) {
    const Point* fastest = fastestRival(point, session);
    return {
        {"point_id", static_cast<std::int64_t>(point.id)},
        {"strategy", point.strategy},
        {"device", point.device},
        {"threads", std::int64_t{point.threads}},
        {"data", point.data},
        {"params", point.params},
        {"input_elements", point.inputElements},
        {"status", std::string(statusName(point.status))},
        {"reason", orNull(point.reason)},
        {"failed_node", orNull(point.failedNode)},
        {"provisional", point.isProvisional},
        {"stop_reason", orNull(point.stopReason)},
        {"checked_against", orNull(point.checkedAgainst)},
        {"check_note", orNull(point.checkNote)},
        {"framework_version", orNull(frameworkVersion(point, session))},
        {"median_ns", partOf(point.timeNs, &Estimate::value)},
        {"low_ns", partOf(point.timeNs, &Estimate::low)},
        {"high_ns", partOf(point.timeNs, &Estimate::high)},
        {"samples", point.samples},
        {"rounds", std::int64_t{point.rounds}},
        {"overhead_ns", partOf(point.overheadNs, &Estimate::value)},
        {"overhead_low_ns", partOf(point.overheadNs, &Estimate::low)},
        {"overhead_high_ns", partOf(point.overheadNs, &Estimate::high)},
        {"overhead_share", partOf(point.overheadShare, &Estimate::value)},
        {"overhead_share_low", partOf(point.overheadShare, &Estimate::low)},
        {"overhead_share_high", partOf(point.overheadShare, &Estimate::high)},
        {"overhead_method", orNull(point.overheadMethod)},
        {"overhead_reason", orNull(point.overheadReason)},
        {"overhead_parts_ns", partsAsJson(point)},
        {"probe_ns", orNull(point.probeNs)},
        {"excess_ns", orNull(point.excessNs)},
        {"excess_over", fastest != nullptr ? JsonValue(fastest->strategy) : JsonValue()},
        {"setup_ns", orNull(point.setupNs)},
        {"compiled_kernels", std::int64_t{point.compiledKernels}},
        {"cached_kernels", std::int64_t{point.cachedKernels}},
        {"peak_bytes", orNull(point.peakBytes)},
        {"page_faults", orNull(point.pageFaults)},
        {"utilisation", orNull(point.utilisation)},
        {"counts", countsAsJson(point)},
    };
}

JsonList opsAsJson(const std::vector<OpRecord>& ops) {
    JsonList list;
    for (const OpRecord& op : ops) {
        list.emplace_back(JsonObject{{"node", op.node},
                                     {"op", op.op},
                                     {"kind", op.kind},
                                     {"requested_device", op.requestedDevice},
                                     {"device", op.device},
                                     {"reason", op.reason},
                                     {"calls", op.calls},
                                     {"total_ns", orNull(op.totalNs)},
                                     {"exposed_ns", orNull(op.exposedNs)},
                                     {"bytes", op.bytes},
                                     {"source", op.source}});
    }
    return list;
}

} // namespace

JsonObject summaryAsJson(const SessionSummary& summary, const std::string& idKey) {
    return {{idKey, static_cast<std::int64_t>(summary.id)},
            {"name", summary.name},
            {"workload", summary.workload},
            {"started", summary.started},
            {"status", std::string(statusName(summary.status))},
            {"origin", std::string(originName(summary.origin))},
            {"notes", summary.notes},
            {"tags", JsonList(summary.tags.begin(), summary.tags.end())}};
}

JsonObject sessionAsJson(const Session& session, const SessionReader& reader, bool withOps,
                         std::span<const Point> shown) {
    JsonList points;
    for (const Point& point : shown) {
        JsonObject fields = pointAsJson(point, session);
        for (auto& field : pipelineAsJson(point, reader.pipeline(point.id, false))) {
            fields.push_back(std::move(field));
        }
        if (withOps) {
            fields.emplace_back("ops", opsAsJson(reader.ops(point.id)));
        }
        points.emplace_back(std::move(fields));
    }
    JsonObject fields = summaryAsJson(session.summary, "session");
    fields.emplace_back("settings", session.settings);
    fields.emplace_back("machine", session.machine);
    JsonList disturbances;
    for (const Disturbance& disturbance : session.disturbances) {
        disturbances.emplace_back(JsonObject{{"kind", disturbance.kind}, {"text", disturbance.text}});
    }
    fields.emplace_back("disturbances", std::move(disturbances));
    fields.emplace_back("planned_points", std::int64_t{session.plannedPoints});
    fields.emplace_back("points", std::move(points));
    return fields;
}

} // namespace opscope::cli
