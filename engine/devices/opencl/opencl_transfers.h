#pragma once

#include "engine/devices/opencl/opencl_api.h"

#include <deque>
#include <map>
#include <vector>

namespace opscope::opencl {

/// The copies between host and device that are under way. A queued write reads the host's memory at some later time,
/// so an upload is made from a copy that is kept until then.
class Transfers {
public:
    using Staging = std::vector<char>;

    explicit Transfers(const Api& api) : m_api(api) {}

    /// Waits only if the device is so far behind that the copies would fill the host's memory.
    Staging stage(const void* data, std::size_t bytes);
    void add(Owned<cl_event> event, Staging staging = {});
    /// Forgets those that have ended. Throws CallError if one has failed, which waiting for the queue need not report.
    void collect();

private:
    struct Transfer {
        Owned<cl_event> event;
        Staging staging;
    };

    void keepSpare(Staging staging);

    const Api& m_api;
    std::deque<Transfer> m_pending;
    std::size_t m_pendingBytes = 0;
    /// By capacity. Fresh memory would add its page faults to the time of each upload.
    std::multimap<std::size_t, Staging> m_spare;
    std::size_t m_spareBytes = 0;
};

} // namespace opscope::opencl
