#pragma once

#include "engine/measure/settings.h"
#include "engine/measure/worker.h"
#include "engine/store/session_writer.h"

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

/// Measures the planned points in interleaved rounds, each round in a fresh worker, and finishes the session. Each
/// round of each point is committed as it ends, and then told to the listener. `writer` was made from `plan`.
void measureSession(const Session& plan, const RunSettings& settings, const WorkerFactory& startWorker,
                    SessionWriter& writer, const ProgressListener& listener);

} // namespace opscope
