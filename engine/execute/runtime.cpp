#include "engine/execute/runtime.h"

#include "engine/devices/device_set.h"
#include "engine/execute/device_queue.h"

namespace opscope {

Runtime::Runtime(const DeviceSet& devices, SiteTable& sites, const RuntimeOptions& options)
    : m_devices(devices), m_sites(sites), m_options(options), m_budget(options.memoryCapBytes, options.inputBytes),
      m_allocationSite(sites.add({"", "allocate", SpanKind::Allocation})),
      m_releaseSite(sites.add({"", "free", SpanKind::Allocation})) {
    for (const SiteId site : {m_allocationSite, m_releaseSite}) {
        sites[site].isReported = sites[site].isTimed = options.reuse == Allocator::Reuse::Never;
    }
    lane(0);
    for (const Place place : devices.places()) {
        if (place != Place::Host) {
            m_queues.push_back(std::make_unique<DeviceQueue>(*this, place));
        }
    }
}

Runtime::~Runtime() = default;

Lane& Runtime::lane(std::size_t index) {
    while (m_lanes.size() <= index) {
        m_lanes.push_back(std::make_unique<Lane>(*this));
    }
    return *m_lanes[index];
}

void Runtime::resetPeak() {
    m_peakBytes = 0;
    notePeak();
}

void Runtime::notePeak() {
    std::int64_t live = 0;
    for (const std::unique_ptr<Lane>& each : m_lanes) {
        live += each->liveBytes();
    }
    std::int64_t peak = m_peakBytes.load(std::memory_order_relaxed);
    while (live > peak && !m_peakBytes.compare_exchange_weak(peak, live, std::memory_order_relaxed)) {
    }
}

} // namespace opscope
