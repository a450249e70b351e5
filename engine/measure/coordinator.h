#pragma once

#include "engine/measure/settings.h"
#include "engine/measure/worker.h"
#include "engine/store/session_writer.h"

#include <map>

namespace opscope {

struct Progress {
    /// In rounds of points. The rounds that a point turns out not to need count as done.
    std::int64_t done = 0;
    std::int64_t total = 0;
    std::string text;
    /// If the settings ask for it, and this point's series has not had the same one.
    std::vector<std::string> placementLog;
    /// A forecast.
    double leftNs = 0;
};

using ProgressListener = std::function<void(const Progress&)>;

/// Gives what has disturbed the workers' machine since it was first called.
using DisturbanceWatch = std::function<std::vector<Disturbance>()>;

/// What an interrupted run has stored of a point.
struct PointSoFar {
    Point point;
    /// Empty if it is finished.
    std::vector<RoundResult> rounds;
    double spentNs = 0;
};

/// One session to measure. `writer` was made from `plan`, or has taken it over.
struct SessionJob {
    const Session& plan;
    const RunSettings& settings;
    WorkerFactory startWorker;
    SessionWriter& writer;
    /// By the index of the planned point.
    std::map<std::size_t, PointSoFar> soFar;
};

/// Measures the planned points in interleaved rounds, each round in a fresh worker, and finishes the session. Each
/// round of each point is committed as it ends, and then told to the listener. Several sessions take turns, point by
/// point, so that they meet the same machine. A session whose worker was killed ends as interrupted.
void measureSessions(std::span<const SessionJob> jobs, const ProgressListener& listener,
                     const DisturbanceWatch& watch = {});

} // namespace opscope
