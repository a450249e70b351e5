#include "engine/analysis/worker_lanes.h"

#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace opscope {

std::string laneName(std::int32_t lane) {
    return lane == 0 ? "caller" : fmt::format("worker {}", lane);
}

WorkerLanes workerLanesOf(const PipelineRecord& record) {
    std::map<std::int32_t, std::vector<StageEvent>> eventsOfLane;
    WorkerLanes all{.wallNs = record.lanesWallNs};
    std::size_t mostEvents = 0;
    for (const StageEvent& event : record.profile.events) {
        eventsOfLane[event.lane].push_back(event);
        mostEvents = std::max(mostEvents, eventsOfLane[event.lane].size());
        all.wallNs = std::max(all.wallNs, event.startNs + event.durationNs);
    }
    all.completeNs = all.wallNs;
    for (auto& [lane, events] : eventsOfLane) {
        std::ranges::sort(events, {}, &StageEvent::startNs);
        std::optional<double> cutAtNs;
        // All lanes have one cap, so those that reached it are the longest.
        if (record.profile.droppedEvents > 0 && events.size() == mostEvents) {
            cutAtNs = events.back().startNs + events.back().durationNs;
            all.completeNs = std::min(all.completeNs, *cutAtNs);
        }
        all.lanes.push_back({laneName(lane), lane, std::move(events), cutAtNs});
    }
    if (record.profile.droppedEvents > 0) {
        const std::int64_t kept = std::ssize(record.profile.events);
        all.cutNote = fmt::format("only the first {} of {} events were kept", groupedDigits(kept),
                                  groupedDigits(kept + record.profile.droppedEvents));
    }
    return all;
}

} // namespace opscope
