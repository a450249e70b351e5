#pragma once

#include "engine/store/pipeline_record.h"
#include "engine/store/session.h"

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace opscope {

class Database;
struct CodeListing;
struct PackedTimeline;
struct SampleSeries;

/// opscope/sessions.db in the user's data folder.
std::filesystem::path defaultDatabasePath();

/// Reads stored sessions, also while another process writes them. Throws InputError for a file that is not an
/// Opscope database and for a session that does not exist.
class SessionReader {
public:
    /// Creates or migrates the database if need be.
    explicit SessionReader(const std::filesystem::path& path);
    ~SessionReader();
    SessionReader(const SessionReader&) = delete;
    SessionReader& operator=(const SessionReader&) = delete;

    /// The newest first. A session whose process has died reads as interrupted.
    std::vector<SessionSummary> sessions() const;
    /// By id, or else the newest of that name.
    SessionId find(std::string_view idOrName) const;
    Session load(SessionId id) const { return loadSeries(id, {}); }
    /// With the points of one strategy only, whose excess is then over each other.
    Session loadSeries(SessionId id, std::string_view strategy) const;
    /// What identifies each of its points, also those that have no result yet.
    std::vector<Point> plannedPoints(SessionId id) const;
    std::vector<OpRecord> ops(PointId point) const;
    /// By round, and then by kind.
    std::vector<SampleSeries> samples(PointId point) const;
    /// Empty for a point without streams, mapspec or calls.
    PipelineRecord pipeline(PointId point, bool withEvents = true) const;
    /// Both are empty for a point that was stored without them.
    PackedTimeline timeline(PointId point) const;
    std::vector<CodeListing> code(PointId point) const;

private:
    std::unique_ptr<Database> m_database;
};

} // namespace opscope
