#include "engine/execute/runtime.h"

#include "engine/devices/device_set.h"
#include "engine/execute/device_queue.h"
#include "engine/streams/stage_table.h"
#include "engine/sweeps/function_log.h"
#include "engine/sweeps/sweep_resources.h"

namespace opscope {

Runtime::Runtime(const DeviceSet& devices, SiteTable& sites, const RuntimeOptions& options)
    : m_devices(devices), m_sites(sites), m_options(options), m_budget(options.memoryCapBytes, options.inputBytes),
      m_allocationSite(sites.add({"", "allocate", SpanKind::Allocation})),
      m_releaseSite(sites.add({"", "free", SpanKind::Allocation})), m_stages(std::make_unique<StageTable>()),
      m_functions(std::make_unique<FunctionLog>()), m_sweeps(std::make_unique<SweepResources>(*this)) {
    for (const SiteId site : {m_allocationSite, m_releaseSite}) {
        sites[site].isReported = sites[site].isTimed = options.reuse == Allocator::Reuse::Never;
    }
    m_lanes.push_back(std::make_unique<Lane>(*this));
    for (const Place place : devices.places()) {
        if (place != Place::Host) {
            m_queues.push_back(std::make_unique<DeviceQueue>(*this, place));
        }
    }
}

Runtime::~Runtime() = default;

Lane& Runtime::mapLane(std::size_t worker) {
    return laneIn(m_mapLanes, worker);
}

Lane& Runtime::ownLane() {
    return laneIn(m_ownLanes, m_ownLanesTaken++);
}

void Runtime::startPlan() {
    m_ownLanesTaken = 0;
    m_functions->startPlan();
    m_sweeps->startPlan();
}

Lane& Runtime::laneIn(std::vector<Lane*>& group, std::size_t index) {
    while (group.size() <= index) {
        group.push_back(m_lanes.emplace_back(std::make_unique<Lane>(*this)).get());
    }
    return *group[index];
}

void Runtime::resetPeak() {
    m_peakBytes = 0;
    notePeak();
}

void Runtime::notePeak(std::int64_t foreignBytes) {
    std::int64_t live = foreignBytes;
    for (const std::unique_ptr<Lane>& each : m_lanes) {
        live += each->liveBytes();
    }
    std::int64_t peak = m_peakBytes.load(std::memory_order_relaxed);
    while (live > peak && !m_peakBytes.compare_exchange_weak(peak, live, std::memory_order_relaxed)) {
    }
}

} // namespace opscope
