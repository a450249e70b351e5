#pragma once

#include "engine/store/database.h"
#include "engine/store/pipeline_record.h"
#include "engine/store/recording.h"
#include "engine/store/session.h"

#include <span>

namespace opscope {

/// Raw times of one kind from one round of one point: rows of the `samples` view.
struct SampleSeries {
    int round = 0;
    /// The id of the worker process.
    std::int64_t process = 0;
    /// "call", "empty_call", "yardstick", "traced_gap" or "traced_kernels".
    std::string kind;
    /// How many calls were timed together for each sample.
    std::int64_t calls = 1;
    /// For one call.
    std::vector<double> timesNs;
};

/// Writes one session. Each method is one transaction.
class SessionWriter {
public:
    /// Stores the session as running, with its name, workload, settings and machine, and `plan.points` as planned.
    SessionWriter(const std::filesystem::path& path, const Session& plan);
    /// Takes over a session that is stored and interrupted. Throws InputError if it is not, or no longer.
    SessionWriter(const std::filesystem::path& path, SessionId interrupted);
    /// Marks the session interrupted, unless it was finished.
    ~SessionWriter();
    SessionWriter(const SessionWriter&) = delete;
    SessionWriter& operator=(const SessionWriter&) = delete;

    SessionId id() const { return m_id; }

    /// Replaces the result, the ops and the pipeline of the planned point at `index`, and adds to its samples.
    /// Only one commit of a point may have a recording.
    void commit(std::size_t index, const Point& point, std::span<const OpRecord> ops = {},
                std::span<const SampleSeries> samples = {}, const PipelineRecord& pipeline = {},
                const Recording& recording = {});
    void setDisturbances(std::span<const Disturbance> disturbances);
    void finish(SessionStatus status = SessionStatus::Finished);

private:
    void end(SessionStatus status);

    Database m_database;
    SessionId m_id{};
    std::vector<PointId> m_points;
    bool m_isFinished = false;
};

} // namespace opscope
