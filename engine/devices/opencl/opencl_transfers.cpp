#include "engine/devices/opencl/opencl_transfers.h"

namespace opscope::opencl {
namespace {

constexpr std::size_t kMostStagedBytes = std::size_t{512} << 20U;

} // namespace

Transfers::Staging Transfers::stage(const void* data, std::size_t bytes) {
    collect();
    while (m_pendingBytes > kMostStagedBytes) {
        cl_event oldest = m_pending.front().event.get();
        const cl_int code = m_api.clWaitForEvents(1, &oldest);
        collect();
        check("clWaitForEvents", code);
    }
    Staging staging;
    if (const auto spare = m_spare.lower_bound(bytes); spare != m_spare.end() && spare->first / 2 <= bytes) {
        m_spareBytes -= spare->first;
        staging = std::move(m_spare.extract(spare).mapped());
    }
    const auto* first = static_cast<const char*>(data);
    staging.assign(first, first + bytes);
    return staging;
}

void Transfers::add(Owned<cl_event> event, Staging staging) {
    m_pendingBytes += staging.capacity();
    m_pending.push_back({std::move(event), std::move(staging)});
}

void Transfers::collect() {
    cl_int failure = CL_SUCCESS;
    while (!m_pending.empty()) {
        Transfer& oldest = m_pending.front();
        const auto status = valueOf<cl_int>("clGetEventInfo", m_api.clGetEventInfo, oldest.event.get(),
                                            CL_EVENT_COMMAND_EXECUTION_STATUS);
        if (status > CL_COMPLETE) {
            break;
        }
        failure = failure == CL_SUCCESS ? status : failure;
        m_pendingBytes -= oldest.staging.capacity();
        keepSpare(std::move(oldest.staging));
        m_pending.pop_front();
    }
    check("a queued copy", failure);
}

void Transfers::keepSpare(Staging staging) {
    const std::size_t capacity = staging.capacity();
    if (capacity == 0) {
        return;
    }
    if (m_spareBytes + capacity > kMostStagedBytes) {
        m_spare.clear();
        m_spareBytes = 0;
    }
    m_spareBytes += capacity;
    m_spare.emplace(capacity, std::move(staging));
}

} // namespace opscope::opencl
