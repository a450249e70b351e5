#pragma once

#include "engine/traces/trace.h"

#include <limits>

namespace opscope {

/// Indexes Trace::spans.
using SpanIndex = std::uint32_t;
inline constexpr SpanIndex kNoSpan = std::numeric_limits<SpanIndex>::max();

/// A stretch in which a span is the innermost of its thread, or runs on a device.
struct OwnTime {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    SpanIndex span = 0;
};

/// How the spans of a trace belong together. Python frames take no part, so that it does not matter whether stacks
/// were recorded.
struct TraceLinks {
    /// For each span. Of a device's work, the API call that queued it.
    std::vector<SpanIndex> cause;
    /// For each span: the innermost host op, or else annotation, round it or round its cause. Those are their own.
    std::vector<SpanIndex> owner;
    std::vector<OwnTime> ownTimes;
};

/// Sorts the spans by track and start, the outer ones first, and ties them together.
TraceLinks linkSpans(Trace& trace);

} // namespace opscope
