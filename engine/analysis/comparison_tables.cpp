#include "engine/analysis/comparison_tables.h"

#include "engine/measure/point_names.h"

#include <fmt/format.h>

namespace opscope {
namespace {

JsonValue idOf(const SessionSummary& session) {
    return static_cast<std::int64_t>(session.id);
}

JsonValue timeOf(const Point& point) {
    return point.timeNs ? JsonValue(point.timeNs->value) : JsonValue();
}

JsonValue boundOf(const Estimate& estimate, double bound) {
    return hasInterval(estimate) ? JsonValue(bound) : JsonValue();
}

} // namespace

CsvTable pairsTable(Comparisons comparisons) {
    CsvTable table{"session_before", "session_after", "point",      "before_ns", "after_ns", "measured_ratio",
                   "ratio",          "ratio_low",     "ratio_high", "verdict",   "note"};
    const JsonValue none;
    for (const Comparison& comparison : comparisons) {
        const JsonValue before = idOf(comparison.before.summary);
        const JsonValue after = idOf(comparison.after.summary);
        for (const ComparedPoint& pair : comparison.points) {
            table.addRow({before, after, describePair(comparison, pair), timeOf(pair.before), timeOf(pair.after),
                          pair.measuredRatio, pair.ratio.value, boundOf(pair.ratio, pair.ratio.low),
                          boundOf(pair.ratio, pair.ratio.high), std::string(verdictName(pair.verdict)), pair.note});
        }
        for (const UnpairedPoint& alone : comparison.unpaired) {
            const Session& session = alone.isBefore ? comparison.before : comparison.after;
            table.addRow({before, after, describePoint(alone.point, session.workload.sweep),
                          alone.isBefore ? timeOf(alone.point) : none, alone.isBefore ? none : timeOf(alone.point),
                          none, none, none, none, none, alone.reason});
        }
    }
    return table;
}

CsvTable opChangesTable(std::span<const OpChange> changes) {
    CsvTable table{"node", "op", "kind", "calls_before", "calls_after", "before_ns", "after_ns", "change_ns"};
    for (const OpChange& change : changes) {
        table.addRow({change.node, change.op, change.kind, change.callsBefore, change.callsAfter, change.beforeNs,
                      change.afterNs, change.changeNs()});
    }
    return table;
}

CsvTable differencesTable(Comparisons comparisons) {
    CsvTable table{"session_before", "session_after", "topic", "subject", "before", "after"};
    for (const Comparison& comparison : comparisons) {
        for (const Difference& difference : comparison.differences) {
            table.addRow({idOf(comparison.before.summary), idOf(comparison.after.summary), difference.topic,
                          difference.subject, difference.before, difference.after});
        }
    }
    return table;
}

CsvTable historyTable(std::span<const HistoryEntry> history) {
    CsvTable table{"session", "name", "started", "time_ns", "time_low_ns", "time_high_ns", "changes"};
    for (const HistoryEntry& entry : history) {
        table.addRow({idOf(entry.session), entry.session.name, entry.session.started, entry.timeNs.value,
                      entry.timeNs.low, entry.timeNs.high, fmt::format("{}", fmt::join(entry.changes, " "))});
    }
    return table;
}

} // namespace opscope
