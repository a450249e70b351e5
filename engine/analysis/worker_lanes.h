#pragma once

#include "engine/store/pipeline_record.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// One thread's events, by rising time.
struct WorkerLane {
    /// "caller", or "worker 3".
    std::string name;
    std::int32_t lane = 0;
    std::vector<StageEvent> events;
    /// If it may have had more events than were kept: when the last kept one ends.
    std::optional<double> cutAtNs;
};

struct WorkerLanes {
    std::vector<WorkerLane> lanes;
    double wallNs = 0;
    /// Up to here, no lane lacks an event.
    double completeNs = 0;
    /// Says that events were cut, or is empty.
    std::string cutNote;
};

WorkerLanes workerLanesOf(const PipelineRecord& record);
std::string laneName(std::int32_t lane);

} // namespace opscope
