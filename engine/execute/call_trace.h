#pragma once

#include "engine/execute/pipeline_profile.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// What a stretch of a call is spent on. All but Kernel are overhead.
enum class SpanKind : std::uint8_t {
    Kernel,
    GraphBuilding,
    Dispatch,
    Allocation,
    Launch,
    Transfer,
    Sync,
    QueueWait,
    HostCall,
    Io,
    Sleep,
};

/// "kernel", "graph_building" and so on.
std::string_view spanKindName(SpanKind kind);

/// The exact totals of one op over one call.
struct OpTotal {
    /// The path of the drawn node; empty for what belongs to the call as a whole.
    std::string node;
    std::string op;
    SpanKind kind = SpanKind::Kernel;
    std::string requestedDevice;
    std::string device;
    /// Why it did not run where or how it was asked to, or what it was fused with.
    std::string reason;
    std::int64_t calls = 0;
    /// False for a row that only carries a count or a reason: a loop, a view, an op inside a fused kernel.
    bool isTimed = true;
    /// Summed over threads, without the spans inside it, less the probe's cost. Noise can make it negative.
    /// For a kernel or a transfer on an accelerator, it is the device's own time.
    double totalNs = 0;
    /// The part of the call's overhead that this row accounts for: its time in which no kernel was running. A host
    /// that waits for a busy device has much time and little of this. 0 for a kernel.
    double exposedNs = 0;
    /// For a transfer: the bytes of all its calls, and the path of the node whose value it moves to `node`.
    std::int64_t bytes = 0;
    std::string source;
};

struct TraceEvent {
    /// Indexes CallTrace::ops.
    std::int32_t op = 0;
    /// 0 is the calling thread; the workers of parallel maps and stages follow. Accelerators count down from -1.
    std::int32_t lane = 0;
    double startNs = 0;
    double durationNs = 0;
};

/// One call with tracing on. The rows for one Executable come in the same order on every call.
struct CallTrace {
    std::vector<OpTotal> ops;
    std::vector<TraceEvent> events;
    std::int64_t droppedEvents = 0;
    PipelineProfile pipeline;

    /// As the clock read it, with the probes in it.
    double wallNs = 0;
    /// The calibrated cost of all probes of this call.
    double probeNs = 0;
    /// The time in which at least one kernel was running, less the probes' share of it.
    double kernelBusyNs = 0;
    /// The time in which none was, less the probes' share of it.
    double gapNs = 0;
    std::int64_t kernels = 0;
    /// A map or a stream ran on several threads, so kernels overlapped dispatch.
    bool isConcurrent = false;
    /// How accelerators timed their work (DeviceTrace::method); empty if the call used none.
    std::string deviceTiming;
    /// Why those times leave something out, or nothing.
    std::string deviceShortfall;
    /// Most tensor memory live at once, inputs included.
    std::int64_t peakBytes = 0;
};

} // namespace opscope
