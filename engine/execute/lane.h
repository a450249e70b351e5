#pragma once

#include "engine/execute/branch_tape.h"
#include "engine/execute/tensor.h"
#include "engine/execute/tracer.h"
#include "kernels/host/host_kernel.h"

#include <mutex>

namespace opscope {

class Runtime;

/// How the lanes treat the next call.
struct CallMode {
    Tracer* tracer = nullptr;
    BranchTape* tape = nullptr;
    bool skipsKernels = false;
};

/// One thread of execution: all kernels, allocations and reads of tensor data in a plan go through it. So the same
/// plan runs plainly, traced, or with empty kernels.
class Lane {
public:
    Lane(Runtime& runtime, Allocator::Reuse reuse);

    /// Keeps a lane in a mode while it lives.
    class InMode {
    public:
        InMode(Lane& lane, const CallMode& mode) : m_lane(lane) { lane.setMode(mode); }
        ~InMode() { m_lane.setMode({}); }
        InMode(const InMode&) = delete;
        InMode& operator=(const InMode&) = delete;

    private:
        Lane& m_lane;
    };

    void launch(SiteId site, const HostKernel& kernel, const void* const* inputs, void* output) {
        launch(site, kernel.entry(), kernel.state(), inputs, output);
    }

    /// Runs a callable as a kernel.
    template <class Work>
    void launch(SiteId site, const Work& work) {
        const auto entry = [](const void* state, const void* const*, void*) { (*static_cast<const Work*>(state))(); };
        launch(site, entry, &work, nullptr, nullptr);
    }

    /// Gives the tensor a buffer that it may write to: its own if nothing else refers to that.
    void provide(Tensor& tensor, std::int64_t bytes) {
        if (!tensor.owner.isOnlyOwner() || tensor.owner->capacity < bytes) [[unlikely]] {
            allocate(tensor, bytes);
        }
        tensor.data = tensor.owner->data;
    }

    /// Every number that steers the plan and comes from tensor data has to pass through here.
    std::int64_t decide(std::int64_t observed) const {
        return m_mode.tape != nullptr ? m_mode.tape->pass(observed) : observed;
    }
    bool test(const Tensor& flag) const { return decide(*flag.as<std::uint8_t>()) != 0; }

    /// Counts a run of an op that has no time of its own.
    void count(SiteId site) const {
        if (m_mode.tracer != nullptr) {
            m_mode.tracer->count(site);
        }
    }

    Tracer* tracer() const { return m_mode.tracer; }
    /// The tracer, where buffers come from the device and so take a time worth showing.
    Tracer* allocationTracer() const { return m_isPooled ? nullptr : m_mode.tracer; }
    Runtime& runtime() const { return m_runtime; }
    std::int64_t liveBytes() const { return m_allocator.liveBytes(); }

private:
    static void emptyKernel(const void* state, const void* const* inputs, void* output);

    void setMode(const CallMode& mode) {
        m_mode = mode;
        m_isWatched = mode.tracer != nullptr || m_onDispatch != nullptr;
    }

    void launch(SiteId site, HostKernel::Entry entry, const void* state, const void* const* inputs, void* output) {
        entry = m_mode.skipsKernels ? emptyKernel : entry;
        if (m_isWatched) [[unlikely]] {
            launchWatched(site, entry, state, inputs, output);
        } else {
            entry(state, inputs, output);
        }
    }

    void launchWatched(SiteId site, HostKernel::Entry entry, const void* state, const void* const* inputs,
                       void* output) const;
    void allocate(Tensor& tensor, std::int64_t bytes);

    CallMode m_mode;
    bool m_isWatched = false;
    bool m_isPooled;
    void (*m_onDispatch)();
    Runtime& m_runtime;
    Allocator m_allocator;
};

struct RuntimeOptions {
    Allocator::Reuse reuse = Allocator::Reuse::Pooled;
    std::int64_t memoryCapBytes = 0;
    std::int64_t inputBytes = 0;
    void (*onDispatch)() = nullptr;
};

/// What the lanes of one executable share. It outlives the plans that run on it.
class Runtime {
public:
    Runtime(Device& device, SiteTable sites, const RuntimeOptions& options);

    /// Lane 0 is the caller's. The others are made while planning, and all parallel maps share them, as only an
    /// outermost map runs in parallel.
    Lane& lane(std::size_t index);
    std::size_t laneCount() const { return m_lanes.size(); }

    Device& device() const { return m_device; }
    SiteTable& sites() { return m_sites; }
    MemoryBudget& budget() { return m_budget; }
    const RuntimeOptions& options() const { return m_options; }
    SiteId allocationSite() const { return m_allocationSite; }
    SiteId releaseSite() const { return m_releaseSite; }

    /// Held by each host_call that has `lock`.
    std::mutex& interpreterLock() { return m_interpreterLock; }

    void startCall() { m_ranConcurrently = false; }
    void noteConcurrency() { m_ranConcurrently = true; }
    bool ranConcurrently() const { return m_ranConcurrently; }

    void resetPeak();
    void notePeak();
    std::int64_t peakBytes() const { return m_options.inputBytes + m_peakBytes; }

private:
    Device& m_device;
    SiteTable m_sites;
    RuntimeOptions m_options;
    MemoryBudget m_budget;
    SiteId m_allocationSite;
    SiteId m_releaseSite;
    std::mutex m_interpreterLock;
    bool m_ranConcurrently = false;
    std::atomic<std::int64_t> m_peakBytes = 0;
    std::vector<std::unique_ptr<Lane>> m_lanes;
};

} // namespace opscope
