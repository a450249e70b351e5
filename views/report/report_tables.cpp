#include "views/report/report_tables.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/point_traits.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr bool kNumber = true;

std::string withSpaces(std::string key) {
    std::ranges::replace(key, '_', ' ');
    return key;
}

std::string durationOrBlank(const std::optional<double>& ns) {
    return ns ? formatDuration(*ns) : "";
}

std::string countText(std::int64_t count) {
    return count > 0 ? std::to_string(count) : "";
}

/// Python has no overhead figure, and this is what can be measured instead.
std::string excessNote(const Point& point, const Session& session) {
    const Point* fastest = fastestRival(point, session);
    return fastest == nullptr || fastest->id == point.id
               ? ""
               : fmt::format("excess over {}: {}", wayOfRunning(session, *fastest), durationOrBlank(point.excessNs));
}

std::string noteOn(const Point& point, const Session& session) {
    if (point.status != PointStatus::Ok) {
        return statusText(point);
    }
    std::vector<std::string> notes{point.isProvisional ? "provisional" : "", point.checkNote,
                                   runsInPython(point) ? excessNote(point, session) : point.overheadReason};
    std::erase(notes, "");
    return fmt::format("{}", fmt::join(notes, "; "));
}

std::vector<std::string> figuresOf(const Point& point, const Session& session) {
    const std::optional<Estimate>& time = point.timeNs;
    return {time ? formatDuration(time->value) : "",
            time && point.samples > 1 ? formatDuration(time->low) + " – " + formatDuration(time->high) : "",
            point.overheadNs ? formatDuration(point.overheadNs->value) : "",
            point.overheadShare ? formatShare(point.overheadShare->value) : "",
            countText(point.counts.kernels),
            countText(point.counts.launches),
            countText(point.counts.transfers),
            durationOrBlank(point.setupNs),
            point.peakBytes ? formatBytes(*point.peakBytes) : "",
            countText(point.rounds),
            noteOn(point, session)};
}

} // namespace

HtmlPage::Facts summaryFacts(const Session& session) {
    const SessionSummary& summary = session.summary;
    std::vector<std::string> fixed;
    for (const PointTrait& trait : traitsOf(session)) {
        if (!trait.varies() && !session.points.empty()) {
            fixed.push_back(trait.name + "=" + trait.valueOfPoint.front());
        }
    }
    return {{summary.origin == SessionOrigin::Trace ? "Imported trace" : "Workload", summary.workload},
            {"Started", summary.started},
            {"Status", fmt::format("{}, {} of {} points", statusName(summary.status), session.points.size(),
                                   session.plannedPoints)},
            {"At every point", fmt::format("{}", fmt::join(fixed, ", "))}};
}

HtmlTable pointsTable(const Session& session) {
    HtmlTable table;
    table.rows.resize(session.points.size());
    for (const PointTrait& trait : traitsOf(session)) {
        if (trait.varies() || trait.name == "strategy") {
            table.columns.push_back({trait.name, trait.isNumber});
            for (std::size_t index = 0; index < table.rows.size(); ++index) {
                table.rows[index].push_back(trait.valueOfPoint[index]);
            }
        }
    }
    for (const char* heading : {"time", "95% interval", "overhead", "share", "kernels", "launches", "transfers",
                                "set-up", "memory", "rounds"}) {
        table.columns.push_back({heading, kNumber});
    }
    table.columns.push_back({"note"});
    for (std::size_t index = 0; index < table.rows.size(); ++index) {
        std::ranges::move(figuresOf(session.points[index], session), std::back_inserter(table.rows[index]));
    }
    return table;
}

HtmlTable opsTable(const Session& session, std::span<const OpRecord> ops, std::size_t mostRows) {
    std::vector<OpRecord> longest(ops.begin(), ops.end());
    std::ranges::stable_sort(longest, std::greater(), &OpRecord::totalNs);
    longest.resize(std::min(longest.size(), mostRows));
    HtmlTable table{.columns = {{"node"},
                                {"op"},
                                {"kind"},
                                {"asked for"},
                                {"ran on"},
                                {"calls", kNumber},
                                {"time", kNumber},
                                {"moved", kNumber},
                                {"why"}}};
    for (const OpRecord& op : longest) {
        table.rows.push_back({op.node, shortOpName(op.op), withSpaces(op.kind),
                              op.requestedDevice == op.device ? "" : op.requestedDevice,
                              deviceLabel(op.device, session), countText(op.calls), durationOrBlank(op.totalNs),
                              op.bytes > 0 ? formatBytes(op.bytes) : "", op.reason});
    }
    return table;
}

} // namespace opscope::views
