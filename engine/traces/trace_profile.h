#pragma once

#include "engine/store/session.h"
#include "engine/store/timeline_record.h"
#include "engine/traces/trace.h"

namespace opscope {

/// A trace in the terms of a measured call.
struct TraceProfile {
    /// Kernels first, and within a kind the longest first.
    std::vector<OpRecord> ops;
    TimelineRecord timeline;
    /// The wall time in which no kernel ran or, if no device did any work, no host op.
    std::int64_t overheadNs = 0;
    /// The numbers of the devices that did work, in rising order.
    std::vector<std::int64_t> devices;
    /// Of its first span, on the trace's own clock.
    std::int64_t originNs = 0;
    std::int64_t untimedSpans = 0;
    std::int64_t kernelsWithoutLaunch = 0;
};

/// Sorts and shifts the trace's spans. Throws InputError if none has a time.
TraceProfile profileTrace(Trace& trace);

/// "cuda:N", which is PyTorch's name for AMD's devices too.
std::string tracedDeviceName(std::int64_t number);

} // namespace opscope
