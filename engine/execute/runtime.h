#pragma once

#include "engine/execute/lane.h"

#include <mutex>

namespace opscope {

class DeviceQueue;
class DeviceSet;
class FunctionLog;
class StageTable;
class SweepResources;

struct RuntimeOptions {
    /// On the host. An accelerator's buffers are always pooled, as getting one from its driver waits for its queue.
    Allocator::Reuse reuse = Allocator::Reuse::Pooled;
    std::int64_t memoryCapBytes = 0;
    std::int64_t inputBytes = 0;
    void (*onDispatch)() = nullptr;
};

/// What the lanes of one executable share. It outlives the plans that run on it, and the sites and devices outlive it.
class Runtime {
public:
    Runtime(const DeviceSet& devices, SiteTable& sites, const RuntimeOptions& options);
    ~Runtime();
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;

    /// Lane 0 is the caller's. The others are made while planning.
    Lane& lane(std::size_t index) const { return *m_lanes[index]; }
    /// All parallel maps share these, as only an outermost map runs in parallel.
    Lane& mapLane(std::size_t worker);
    /// A lane that nothing else in the plan uses, for work that goes on beside the caller's.
    Lane& ownLane();
    std::size_t ownLanesInPlan() const { return m_ownLanesTaken; }
    /// Lets the next plan have the lanes of the last one, which has to be gone.
    void startPlan();
    std::size_t laneCount() const { return m_lanes.size(); }

    bool usesAccelerators() const { return !m_queues.empty(); }
    DeviceQueue& queue(Place place) const { return *m_queues[static_cast<std::size_t>(place) - 1]; }
    const std::vector<std::unique_ptr<DeviceQueue>>& queues() const { return m_queues; }

    const DeviceSet& devices() const { return m_devices; }
    SiteTable& sites() const { return m_sites; }
    MemoryBudget& budget() { return m_budget; }
    const RuntimeOptions& options() const { return m_options; }
    SiteId allocationSite() const { return m_allocationSite; }
    SiteId releaseSite() const { return m_releaseSite; }

    StageTable& stages() const { return *m_stages; }
    FunctionLog& functions() const { return *m_functions; }
    SweepResources& sweeps() const { return *m_sweeps; }

    /// Held by each host_call that has `lock`.
    std::mutex& interpreterLock() { return m_interpreterLock; }

    void startCall() { m_ranConcurrently = false; }
    void noteConcurrency() { m_ranConcurrently = true; }
    bool ranConcurrently() const { return m_ranConcurrently; }

    void resetPeak();
    /// With what worker processes hold.
    void notePeak(std::int64_t foreignBytes = 0);
    std::int64_t peakBytes() const { return m_options.inputBytes + m_peakBytes; }

private:
    Lane& laneIn(std::vector<Lane*>& group, std::size_t index);

    const DeviceSet& m_devices;
    SiteTable& m_sites;
    RuntimeOptions m_options;
    MemoryBudget m_budget;
    SiteId m_allocationSite;
    SiteId m_releaseSite;
    std::mutex m_interpreterLock;
    std::atomic<bool> m_ranConcurrently = false;
    std::atomic<std::int64_t> m_peakBytes = 0;
    std::vector<std::unique_ptr<Lane>> m_lanes;
    std::vector<Lane*> m_mapLanes;
    std::vector<Lane*> m_ownLanes;
    std::size_t m_ownLanesTaken = 0;
    std::vector<std::unique_ptr<DeviceQueue>> m_queues;
    std::unique_ptr<StageTable> m_stages;
    std::unique_ptr<FunctionLog> m_functions;
    std::unique_ptr<SweepResources> m_sweeps;
};

} // namespace opscope
