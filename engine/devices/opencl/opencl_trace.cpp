#include "engine/devices/opencl/opencl_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace opscope::opencl {

void EventTrace::add(std::int32_t tag, std::int64_t beforeQueuedNs, cl_event event) {
    constexpr std::size_t kMostEvents = 1'000'000;
    const std::scoped_lock lock(m_mutex);
    if (m_commands.size() == kMostEvents) {
        ++m_droppedCount;
        return;
    }
    check("clRetainEvent", m_api.clRetainEvent(event));
    m_commands.push_back({tag, beforeQueuedNs, {event, m_api.clReleaseEvent}});
}

DeviceTrace EventTrace::read() const {
    DeviceTrace trace{.method = "opencl_events"};
    // OpenCL 1.2 cannot read the device's clock, but it stamps each command as it is queued, just after the host read
    // its own. The largest difference is the closest to the truth, and lets no command start before it was queued.
    std::int64_t hostAheadNs = std::numeric_limits<std::int64_t>::min();
    for (const Command& command : m_commands) {
        const auto timeNs = [&](cl_profiling_info name) {
            return valueOf<std::int64_t>("clGetEventProfilingInfo", m_api.clGetEventProfilingInfo, command.event.get(),
                                         name);
        };
        hostAheadNs = std::max(hostAheadNs, command.beforeQueuedNs - timeNs(CL_PROFILING_COMMAND_QUEUED));
        trace.spans.push_back({command.tag, timeNs(CL_PROFILING_COMMAND_START), timeNs(CL_PROFILING_COMMAND_END)});
    }
    for (DeviceSpan& span : trace.spans) {
        span.startNs += hostAheadNs;
        span.endNs += hostAheadNs;
    }
    if (m_droppedCount > 0) {
        trace.shortfall = fmt::format("only the first {} of {} kernels and copies were timed on the device",
                                      m_commands.size(), m_commands.size() + m_droppedCount);
    }
    return trace;
}

} // namespace opscope::opencl
