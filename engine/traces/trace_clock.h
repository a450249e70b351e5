#pragma once

#include "engine/traces/trace.h"

namespace opscope {

/// The stretch of time that a trace covers.
struct TraceExtent {
    /// On the trace's own clock.
    std::int64_t originNs = 0;
    std::int64_t wallNs = 0;
};

/// Makes the spans' times count from the first of them, and cuts annotations and Python frames that reach beyond the
/// recording. Spans whose time cannot be right become untimed. Throws InputError if no span is left with a time.
TraceExtent alignTimes(Trace& trace);

} // namespace opscope
