#include "engine/store/session_rows.h"

#include "engine/errors.h"
#include "engine/platform/process_identity.h"
#include "engine/store/session_labels.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr std::string_view kSummaryColumns = "id, name, workload_name, started, status, origin, notes, deletion";
constexpr std::string_view kSelectTags = "SELECT tag FROM session_tag WHERE session_id = :id ORDER BY tag";

[[noreturn]] void failMissing(const Database& database, std::string_view session, std::string_view suggestion = {}) {
    throw InputError(fmt::format("there is no session '{}' in '{}'{}", session, database.path().string(),
                                 suggestion.empty() ? "; `opscope-cli sessions` lists them" : suggestion));
}

/// The status of a session that was stored as running when it was last read.
SessionStatus presentStatus(const Database& database, SessionId id) {
    const std::string writer = selectSession(database, id, "writer").text("writer");
    if (isProcessAlive(writer)) {
        return SessionStatus::Running;
    }
    // The writer may have finished the session and ended since then.
    const SessionStatus last = parseSessionStatus(selectSession(database, id, "status").text("status"));
    return last == SessionStatus::Running ? SessionStatus::Interrupted : last;
}

SessionSummary summaryOf(const Statement& row, Statement& tags) {
    SessionSummary summary{.id = SessionId{row.integer("id")},
                           .name = row.text("name"),
                           .workload = row.text("workload_name"),
                           .started = row.text("started"),
                           .status = parseSessionStatus(row.text("status")),
                           .origin = parseSessionOrigin(row.text("origin")),
                           .notes = row.text("notes"),
                           .isDeleted = !row.isNull("deletion")};
    tags.bind("id", summary.id);
    while (tags.next()) {
        summary.tags.push_back(tags.text("tag"));
    }
    return summary;
}

void refreshStatus(const Database& database, SessionSummary& summary) {
    if (summary.status == SessionStatus::Running) {
        summary.status = presentStatus(database, summary.id);
    }
}

} // namespace

Statement selectSession(const Database& database, SessionId id, std::string_view columns) {
    Statement row(database, fmt::format("SELECT {} FROM session WHERE id = :id", columns));
    if (!row.bind("id", id).next()) {
        failMissing(database, std::to_string(static_cast<std::int64_t>(id)));
    }
    return row;
}

JsonObject readObject(const Statement& row, std::string_view column) {
    const JsonValue value = parseJson(row.text(column));
    const auto* object = value.as<JsonObject>();
    if (object == nullptr) {
        throw InputError(fmt::format("the database is damaged: '{}' holds no JSON object", column));
    }
    return *object;
}

std::vector<Disturbance> readDisturbances(const Database& database, SessionId id) {
    Statement rows(database, "SELECT value ->> 'kind' AS kind, value ->> 'text' AS text "
                             "FROM session, json_each(disturbances) WHERE session.id = :id");
    rows.bind("id", id);
    std::vector<Disturbance> disturbances;
    while (rows.next()) {
        disturbances.push_back({rows.text("kind"), rows.text("text")});
    }
    return disturbances;
}

SessionSummary readSummary(const Database& database, SessionId id) {
    Statement tags(database, kSelectTags);
    SessionSummary summary = summaryOf(selectSession(database, id, kSummaryColumns), tags);
    refreshStatus(database, summary);
    return summary;
}

std::vector<SessionSummary> readSummaries(const Database& database, Shelf shelf) {
    Statement rows(database, fmt::format("SELECT {} FROM session WHERE (deletion IS NOT NULL) = :deleted "
                                         "ORDER BY id DESC",
                                         kSummaryColumns));
    Statement tags(database, kSelectTags);
    rows.bind("deleted", shelf == Shelf::Deleted);
    std::vector<SessionSummary> summaries;
    while (rows.next()) {
        summaries.push_back(summaryOf(rows, tags));
    }
    for (SessionSummary& summary : summaries) {
        refreshStatus(database, summary);
    }
    return summaries;
}

SessionId findSession(const Database& database, std::string_view idOrName, Shelf shelf) {
    // An id comes before the shelf, so that a number never comes to mean another session.
    Statement match(database, "SELECT id FROM session WHERE CAST(id AS TEXT) = :text OR name = :text "
                              "ORDER BY CAST(id AS TEXT) = :text DESC, (deletion IS NOT NULL) = :deleted DESC, id DESC "
                              "LIMIT 1");
    if (match.bind("text", idOrName).bind("deleted", shelf == Shelf::Deleted).next()) {
        const SessionId id{match.integer("id")};
        match.run();
        refuseUnlessOn(shelf, readSummary(database, id));
        return id;
    }
    const std::vector<SessionSummary> summaries = readSummaries(database, shelf);
    std::vector<std::string_view> names;
    names.reserve(summaries.size());
    for (const SessionSummary& summary : summaries) {
        names.emplace_back(summary.name);
    }
    failMissing(database, idOrName, didYouMean(idOrName, names));
}

void refuseUnlessOn(Shelf shelf, const SessionSummary& summary) {
    if (summary.isDeleted && shelf == Shelf::Kept) {
        throw InputError(fmt::format("{} is deleted; `opscope-cli restore {}` brings it back", describeSession(summary),
                                     static_cast<std::int64_t>(summary.id)));
    }
    if (!summary.isDeleted && shelf == Shelf::Deleted) {
        throw InputError(describeSession(summary) +
                         " is not deleted; `opscope-cli sessions --deleted` lists those that are");
    }
}

std::string describeSession(const SessionSummary& summary) {
    return fmt::format("session {} ({})", static_cast<std::int64_t>(summary.id), quoteForMessage(summary.name));
}

void insertTags(const Database& database, SessionId id, std::span<const std::string> tags) {
    Statement insert(database, "INSERT INTO session_tag (session_id, tag) VALUES (:id, :tag) ON CONFLICT DO NOTHING");
    insert.bind("id", id);
    for (const std::string& tag : tags) {
        insert.bind("tag", checkedTag(tag)).run();
    }
}

} // namespace opscope
