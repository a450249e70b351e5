#pragma once

#include "engine/execute/branch_tape.h"
#include "engine/execute/tensor.h"
#include "engine/execute/tracer.h"
#include "kernels/host/host_kernel.h"

#include <stop_token>

namespace opscope {

class Runtime;
class StageTracer;

/// Unwinds a thread whose stream has been closed. It never leaves that thread.
class Cancelled : public std::exception {};

/// How the lanes treat the next call.
struct CallMode {
    Tracer* tracer = nullptr;
    BranchTape* tape = nullptr;
    bool skipsKernels = false;
    StageTracer* stages = nullptr;
};

/// One thread of execution: all kernels, allocations and reads of tensor data in a plan go through it. So the same
/// plan runs plainly, traced, or with empty kernels.
class Lane {
public:
    explicit Lane(Runtime& runtime);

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

    /// Gives the tensor a buffer that it may write to: its own if nothing else refers to that. `room` says which
    /// size of buffer the pool is likely to have.
    void provide(Tensor& tensor, std::int64_t bytes, std::int64_t room = 0) {
        if (!tensor.owner.isOnlyOwner() || tensor.owner->capacity < bytes) [[unlikely]] {
            allocate(tensor, bytes, room);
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

    /// Whatever can go on for long without returning asks this, so that a closed stream's threads end promptly.
    void throwIfStopped() const {
        if (m_stop.stop_requested()) [[unlikely]] {
            throw Cancelled();
        }
    }
    const std::stop_token& stopToken() const { return m_stop; }
    void setStopToken(std::stop_token stop) { m_stop = std::move(stop); }

    StageTracer* stageTracer() const { return m_mode.stages; }
    Tracer* tracer() const { return m_mode.tracer; }
    /// The tracer, where buffers come from malloc and so take a time worth showing.
    Tracer* allocationTracer() const { return m_isPooled ? nullptr : m_mode.tracer; }
    Runtime& runtime() const { return m_runtime; }
    std::int64_t liveBytes() const;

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
    void allocate(Tensor& tensor, std::int64_t bytes, std::int64_t room);

    CallMode m_mode;
    std::stop_token m_stop;
    bool m_isWatched = false;
    bool m_isPooled;
    void (*m_onDispatch)();
    Runtime& m_runtime;
    /// By place.
    std::vector<std::unique_ptr<Allocator>> m_allocators;
};

} // namespace opscope
