#include "views/report/report_tables.h"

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

std::string durationText(const std::optional<double>& ns) {
    return ns ? formatDuration(*ns) : "";
}

std::string countText(std::int64_t count) {
    return count > 0 ? std::to_string(count) : "";
}

std::string inWords(const JsonValue& value) {
    std::vector<std::string> parts;
    if (const auto* list = value.as<JsonList>()) {
        std::ranges::transform(*list, std::back_inserter(parts), inWords);
        const bool isNested = !list->empty() && list->front().as<JsonObject>() != nullptr;
        return fmt::format("{}", fmt::join(parts, isNested ? "\n" : ", "));
    }
    if (const auto* object = value.as<JsonObject>()) {
        for (const auto& [name, text] : factsOf(*object)) {
            if (!text.empty()) {
                parts.push_back(fmt::format("{}: {}", name, text));
            }
        }
        return fmt::format("{}", fmt::join(parts, " · "));
    }
    if (const auto* flag = value.as<bool>()) {
        return *flag ? "yes" : "no";
    }
    if (const auto* number = value.as<double>()) {
        return fmt::format("{:.4g}", *number);
    }
    const auto* text = value.as<std::string>();
    return text != nullptr ? *text : value == JsonValue() ? "" : toJson(value);
}

/// A unit at the end of the key moves to the value.
std::pair<std::string, std::string> factOf(const std::string& key, const JsonValue& value) {
    const std::string stem = withSpaces(key.substr(0, key.rfind('_')));
    if (const auto* bytes = value.as<std::int64_t>(); bytes != nullptr && key.ends_with("_bytes")) {
        return {stem, formatBytes(*bytes)};
    }
    if (const auto* ns = value.as<double>(); ns != nullptr && key.ends_with("_ns")) {
        return {stem, formatDuration(*ns)};
    }
    return {withSpaces(key), inWords(value)};
}

std::string paramText(const Point& point, const std::string& name) {
    const JsonValue* value = findKey(point.params, name);
    return value == nullptr ? "" : formatParamValue(*value);
}

/// Python has no overhead figure, and this is what can be measured instead.
std::string excessNote(const Point& point, const Session& session) {
    const Point* fastest = fastestRival(point, session);
    return fastest == nullptr || fastest->id == point.id
               ? ""
               : fmt::format("excess over {}: {}", fastest->strategy, durationText(point.excessNs));
}

std::string noteOn(const Point& point, const Session& session) {
    if (point.status != PointStatus::Ok) {
        return fmt::format("{}: {}", statusName(point.status), point.reason);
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
            point.overheadShare ? fmt::format("{:.1f}%", 100 * point.overheadShare->value) : "",
            countText(point.counts.kernels),
            countText(point.counts.launches),
            countText(point.counts.transfers),
            durationText(point.setupNs),
            point.peakBytes ? formatBytes(*point.peakBytes) : "",
            countText(point.rounds),
            noteOn(point, session)};
}

/// One of the things that tell points apart.
struct Trait {
    HtmlTable::Column column;
    std::vector<std::string> valueOfPoint;

    bool varies() const { return std::ranges::adjacent_find(valueOfPoint, std::not_equal_to()) != valueOfPoint.end(); }
};

std::vector<Trait> traitsOf(const Session& session) {
    std::vector<Trait> traits;
    const auto add = [&](HtmlTable::Column column, const auto& valueOf) {
        Trait& trait = traits.emplace_back(Trait{std::move(column), {}});
        std::ranges::transform(session.points, std::back_inserter(trait.valueOfPoint), valueOf);
    };
    for (const auto& param : session.workload.params) {
        add({param.first, kNumber}, [&](const Point& point) { return paramText(point, param.first); });
    }
    add({"strategy"}, &Point::strategy);
    add({"device"}, [&](const Point& point) { return deviceLabel(point.device, session); });
    if (session.summary.origin == SessionOrigin::Measured) {
        add({"threads", kNumber}, [](const Point& point) { return std::to_string(point.threads); });
        add({"data"}, &Point::data);
    }
    return traits;
}

} // namespace

HtmlPage::Facts summaryFacts(const Session& session) {
    const SessionSummary& summary = session.summary;
    std::vector<std::string> fixed;
    for (const Trait& trait : traitsOf(session)) {
        if (!trait.varies() && !session.points.empty()) {
            fixed.push_back(trait.column.heading + "=" + trait.valueOfPoint.front());
        }
    }
    return {{summary.origin == SessionOrigin::Trace ? "Imported trace" : "Workload", summary.workload},
            {"Started", summary.started},
            {"Status", fmt::format("{}, {} of {} points", statusName(summary.status), session.points.size(),
                                   session.plannedPoints)},
            {"At every point", fmt::format("{}", fmt::join(fixed, ", "))}};
}

HtmlPage::Facts factsOf(const JsonObject& object) {
    HtmlPage::Facts facts;
    for (const auto& [key, value] : object) {
        facts.push_back(factOf(key, value));
    }
    return facts;
}

HtmlTable pointsTable(const Session& session) {
    HtmlTable table;
    table.rows.resize(session.points.size());
    for (const Trait& trait : traitsOf(session)) {
        if (trait.varies() || trait.column.heading == "strategy") {
            table.columns.push_back(trait.column);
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
                              deviceLabel(op.device, session), countText(op.calls), durationText(op.totalNs),
                              op.bytes > 0 ? formatBytes(op.bytes) : "", op.reason});
    }
    return table;
}

} // namespace opscope::views
