#include "app/cli/comparison_json.h"

#include "engine/compare/op_changes.h"
#include "engine/workload/json_access.h"

namespace opscope::cli {
namespace {

template <class Id>
JsonValue idAsJson(Id id) {
    return static_cast<std::int64_t>(id);
}

JsonObject identityAsJson(const Point& point, const JsonObject& more) {
    JsonObject fields{{"strategy", point.strategy},
                      {"device", point.device},
                      {"threads", std::int64_t{point.threads}},
                      {"data", point.data},
                      {"params", point.params}};
    fields.insert(fields.end(), more.begin(), more.end());
    return fields;
}

JsonObject sideAsJson(const Point& point) {
    return identityAsJson(point, {{"point_id", idAsJson(point.id)},
                                  {"median_ns", point.timeNs->value},
                                  {"low_ns", point.timeNs->low},
                                  {"high_ns", point.timeNs->high},
                                  {"rounds", std::int64_t{point.rounds}}});
}

JsonList opsAsJson(const std::vector<OpChange>& changes) {
    JsonList list;
    for (const OpChange& change : changes) {
        list.emplace_back(JsonObject{{"node", change.node},
                                     {"op", change.op},
                                     {"kind", change.kind},
                                     {"old_calls", change.callsBefore},
                                     {"new_calls", change.callsAfter},
                                     {"old_ns", change.beforeNs},
                                     {"new_ns", change.afterNs},
                                     {"change_ns", change.changeNs()}});
    }
    return list;
}

JsonObject pointAsJson(const ComparedPoint& point, SessionId session) {
    const bool hasInterval = point.ratio.low < point.ratio.high;
    return identityAsJson(point.after, {{"ratio", point.measuredRatio},
                                        {"verdict", std::string(verdictName(point.verdict))},
                                        {"note", orNull(point.note)},
                                        {"adjusted_ratio", point.ratio.value},
                                        {"adjusted_low", hasInterval ? JsonValue(point.ratio.low) : JsonValue()},
                                        {"adjusted_high", hasInterval ? JsonValue(point.ratio.high) : JsonValue()},
                                        {"pace_ratio", point.paceRatio ? JsonValue(*point.paceRatio) : JsonValue()},
                                        {"session", idAsJson(session)},
                                        {"old", sideAsJson(point.before)},
                                        {"new", sideAsJson(point.after)}});
}

} // namespace

JsonObject comparisonsAsJson(std::span<const Comparison> comparisons, const SessionReader& reader, bool withOps) {
    JsonList sessions;
    JsonList points;
    JsonList unpaired;
    JsonList differences;
    for (const Comparison& comparison : comparisons) {
        const SessionId session = comparison.after.summary.id;
        sessions.push_back(idAsJson(session));
        for (const ComparedPoint& point : comparison.points) {
            JsonObject fields = pointAsJson(point, session);
            if (withOps) {
                fields.emplace_back("ops", opsAsJson(opChanges(reader, point)));
            }
            points.emplace_back(std::move(fields));
        }
        for (const UnpairedPoint& lone : comparison.unpaired) {
            unpaired.emplace_back(identityAsJson(lone.point, {{"session", idAsJson(session)},
                                                              {"side", std::string(lone.isBefore ? "old" : "new")},
                                                              {"point_id", idAsJson(lone.point.id)},
                                                              {"reason", lone.reason}}));
        }
        for (const Difference& difference : comparison.differences) {
            differences.emplace_back(JsonObject{{"session", idAsJson(session)},
                                                {"topic", difference.topic},
                                                {"subject", difference.subject},
                                                {"old", orNull(difference.before)},
                                                {"new", orNull(difference.after)}});
        }
    }
    const Comparison& first = comparisons.front();
    return {{"old_session", idAsJson(first.before.summary.id)},
            {"new_sessions", std::move(sessions)},
            {"min_effect", first.options.minimumEffect},
            {"points", std::move(points)},
            {"unpaired", std::move(unpaired)},
            {"differences", std::move(differences)}};
}

JsonObject historyAsJson(const Point& point, std::span<const HistoryEntry> history) {
    JsonList entries;
    for (const HistoryEntry& entry : history) {
        entries.emplace_back(JsonObject{{"session", idAsJson(entry.session.id)},
                                        {"name", entry.session.name},
                                        {"started", entry.session.started},
                                        {"point_id", idAsJson(entry.point)},
                                        {"median_ns", entry.timeNs.value},
                                        {"low_ns", entry.timeNs.low},
                                        {"high_ns", entry.timeNs.high},
                                        {"changed", JsonList(entry.changes.begin(), entry.changes.end())}});
    }
    return identityAsJson(point, {{"history", std::move(entries)}});
}

} // namespace opscope::cli
