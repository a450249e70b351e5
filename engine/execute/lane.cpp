#include "engine/execute/lane.h"

#include "engine/devices/device_set.h"
#include "engine/execute/runtime.h"

#include <algorithm>

namespace opscope {

Lane::Lane(Runtime& runtime)
    : m_isPooled(runtime.options().reuse != Allocator::Reuse::Never), m_onDispatch(runtime.options().onDispatch),
      m_runtime(runtime) {
    for (const Place place : runtime.devices().places()) {
        const Allocator::Reuse reuse =
            m_isPooled || place == Place::Host ? runtime.options().reuse : Allocator::Reuse::Pooled;
        m_allocators.push_back(std::make_unique<Allocator>(runtime.devices().device(place), runtime.budget(), reuse));
    }
    setMode({});
}

std::int64_t Lane::liveBytes() const {
    std::int64_t bytes = 0;
    for (const std::unique_ptr<Allocator>& allocator : m_allocators) {
        bytes += allocator->liveBytes();
    }
    return bytes;
}

void Lane::emptyKernel(const void* /*state*/, const void* const* /*inputs*/, void* /*output*/) {}

void Lane::launchWatched(SiteId site, HostKernel::Entry entry, const void* state, const void* const* inputs,
                         void* output) const {
    if (m_onDispatch != nullptr) {
        m_onDispatch();
    }
    const Tracer::Span span(m_mode.tracer, site, true);
    entry(state, inputs, output);
}

void Lane::allocate(Tensor& tensor, std::int64_t bytes, std::int64_t room) {
    const Tracer::Span span(allocationTracer(), m_runtime.allocationSite());
    tensor.owner.reset();
    tensor.owner = BufferRef(m_allocators[static_cast<std::size_t>(tensor.place)]->acquire(bytes, room));
    if (m_mode.tracer != nullptr) {
        m_runtime.notePeak();
        std::int64_t& peakBytes = m_mode.tracer->running().peakBytes;
        peakBytes = std::max(peakBytes, liveBytes());
    }
}

} // namespace opscope
