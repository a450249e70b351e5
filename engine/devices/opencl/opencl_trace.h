#pragma once

#include "engine/devices/opencl/opencl_device.h"

#include <mutex>

namespace opscope::opencl {

/// The profiling events of one trace.
class EventTrace {
public:
    explicit EventTrace(const Api& api) : m_api(api) {}

    /// Takes a reference of its own to the event. Any thread may call it.
    void add(std::int32_t tag, std::int64_t beforeQueuedNs, cl_event event);
    /// Once the queue is empty.
    DeviceTrace read() const;

private:
    struct Command {
        std::int32_t tag;
        std::int64_t beforeQueuedNs;
        Owned<cl_event> event;
    };

    const Api& m_api;
    std::mutex m_mutex;
    std::vector<Command> m_commands;
    std::size_t m_droppedCount = 0;
};

} // namespace opscope::opencl
