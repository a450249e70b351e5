#pragma once

#include "engine/devices/cuda/driver.h"
#include "engine/devices/cuda/work_timer.h"

#include <utility>

namespace opscope::cuda {

/// A range that profilers such as Nsight Systems show. It costs a test and a jump when none is attached.
class NvtxRange {
public:
    explicit NvtxRange(const char* name);
    ~NvtxRange();
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
};

/// A device's primary context and the stream that its work runs on. Outside a capture, a second thread may allocate,
/// release, make events and submit to a stream of its own.
class Queue {
public:
    Queue(std::shared_ptr<const Driver> driver, CUdevice device);
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    const Driver& driver() const { return *m_driver; }
    CUcontext context() const { return m_context; }
    /// Where work goes now: the queue's stream, or the one that captures the innermost body.
    CUstream stream() const { return m_streams[m_captureDepth == 0 ? 0 : m_captureDepth - 1].get(); }

    /// Makes the context current on this thread.
    const Driver& enter() const;
    /// For destructors. False once the driver has shut down.
    bool tryEnter() const noexcept;

    /// Calls `queueWork(stream)` in the context, under the label's name and, in a trace, its tag.
    template <typename QueueWork>
    void submit(const WorkLabel& label, const QueueWork& queueWork, WorkKind kind = WorkKind::Queued) {
        submitTo(stream(), label, isCapturing() ? WorkKind::Captured : kind, queueWork);
    }

    template <typename QueueWork>
    void submitTo(CUstream target, const WorkLabel& label, WorkKind kind, const QueueWork& queueWork) const {
        enter();
        const NvtxRange range(label.name);
        if (m_timer) {
            m_timer->time(label.tag, kind, target, [&] { queueWork(target); });
        } else {
            queueWork(target);
        }
    }

    void launch(const WorkLabel& label, CUfunction function, std::int64_t blocks, int threads,
                std::span<const void* const> buffers, std::span<const std::int64_t> numbers);
    void synchronize() const;
    Owned<CUevent> makeEvent(unsigned flags) const;
    /// It does not wait for the legacy stream.
    Owned<CUstream> makeStream() const;

    /// Null if there is no memory left. Both may be called during a capture.
    void* allocate(std::size_t bytes) const;
    void release(void* memory) noexcept;

    bool isCapturing() const { return m_captureDepth > 0; }
    /// Throws Unavailable during a capture, which `action` would spoil.
    void requireNoCapture(const char* action) const;
    /// Sends work to a stream for one more level of capture, which the caller has to begin.
    void pushCapture();
    void popCapture() noexcept { --m_captureDepth; }
    /// What was released during the last capture. Its graph may use it, so the caller releases it after the graph.
    std::vector<void*> takeCapturedMemory() { return std::exchange(m_capturedMemory, {}); }

    /// Null outside a trace.
    std::unique_ptr<WorkTimer> exchangeTimer(std::unique_ptr<WorkTimer> timer) {
        return std::exchange(m_timer, std::move(timer));
    }

private:
    void close() noexcept;

    std::shared_ptr<const Driver> m_driver;
    CUdevice m_device;
    CUcontext m_context = nullptr;
    /// Only the first runs work. A stream captures one graph at a time, so each level of nesting needs another.
    std::vector<Owned<CUstream>> m_streams;
    std::size_t m_captureDepth = 0;
    std::vector<void*> m_capturedMemory;
    std::unique_ptr<WorkTimer> m_timer;
    std::vector<void*> m_arguments;
};

/// While it lives, this thread may make calls such as cuMemAlloc that its capture would otherwise forbid.
class RelaxedCapture {
public:
    explicit RelaxedCapture(const Queue& queue);
    ~RelaxedCapture();
    RelaxedCapture(const RelaxedCapture&) = delete;
    RelaxedCapture& operator=(const RelaxedCapture&) = delete;

private:
    const Driver& m_driver;
    CUstreamCaptureMode m_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

} // namespace opscope::cuda
