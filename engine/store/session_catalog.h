#pragma once

#include "engine/store/session_rows.h"

namespace opscope {

/// What is known of a session without reading its workload or its points.
struct SessionDetails {
    JsonObject settings;
    JsonObject machine;
    std::vector<Disturbance> disturbances;
    int points = 0;
    int plannedPoints = 0;
};

/// Lists, labels and deletes stored sessions. Each change is one transaction, and throws InputError, with nothing
/// changed, for a label that session_labels.h refuses or a session that is not where it should be.
class SessionCatalog {
public:
    /// Creates or migrates the database if need be.
    explicit SessionCatalog(const std::filesystem::path& path);

    /// The newest first.
    std::vector<SessionSummary> list(Shelf shelf) const { return readSummaries(m_database, shelf); }
    SessionId find(std::string_view idOrName, Shelf shelf) const { return findSession(m_database, idOrName, shelf); }
    SessionSummary summary(SessionId id) const { return readSummary(m_database, id); }
    SessionDetails details(SessionId id) const;
    /// Those that have a result or a reason.
    int pointCount(SessionId id) const;
    /// Changes whenever another connection, in any program, has written to the file.
    std::int64_t revision() const;

    void rename(SessionId id, std::string_view name);
    void setNotes(SessionId id, std::string_view notes);
    /// Removes first, so a tag in both lists takes the spelling of `added`.
    void changeTags(std::span<const SessionId> ids, std::span<const std::string> added,
                    std::span<const std::string> removed);

    /// Hides the sessions, and keeps all their data. One that is running is refused.
    void remove(std::span<const SessionId> ids);
    /// Those that were deleted together most recently, and are still deleted.
    std::vector<SessionId> lastRemoved() const;
    void restore(std::span<const SessionId> ids);
    /// Erases deleted sessions for good.
    void purge(std::span<const SessionId> ids);

private:
    void require(SessionId id, Shelf shelf) const;
    void changeDeleted(std::string_view sql, std::span<const SessionId> ids);

    Database m_database;
};

} // namespace opscope
