#pragma once

#include "engine/store/database.h"
#include "engine/store/session.h"

#include <span>

namespace opscope {

/// Whether to look among the sessions that are kept, or among those that are deleted and can still be restored.
enum class Shelf : std::uint8_t { Kept, Deleted };

/// Stands on the session's row, deleted or not. Throws InputError if there is none.
Statement selectSession(const Database& database, SessionId id, std::string_view columns);
JsonObject readObject(const Statement& row, std::string_view column);
std::vector<Disturbance> readDisturbances(const Database& database, SessionId id);

/// A session whose process has died reads as interrupted.
SessionSummary readSummary(const Database& database, SessionId id);
/// The newest first.
std::vector<SessionSummary> readSummaries(const Database& database, Shelf shelf);
/// By id, or else the newest of that name. Throws InputError, which says so if the session is on the other shelf.
SessionId findSession(const Database& database, std::string_view idOrName, Shelf shelf);
/// Throws InputError, which for a deleted session says how to restore it.
void refuseUnlessOn(Shelf shelf, const SessionSummary& summary);
/// "session 3 ('first try')".
std::string describeSession(const SessionSummary& summary);

/// Throws InputError for a tag that `checkedTag` refuses.
void insertTags(const Database& database, SessionId id, std::span<const std::string> tags);

} // namespace opscope
