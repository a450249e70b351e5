#include "engine/execute/lane.h"

namespace opscope {

Lane::Lane(Runtime& runtime, Allocator::Reuse reuse)
    : m_isPooled(reuse == Allocator::Reuse::Pooled), m_onDispatch(runtime.options().onDispatch), m_runtime(runtime),
      m_allocator(runtime.device(), runtime.budget(), reuse) {
    setMode({});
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

void Lane::allocate(Tensor& tensor, std::int64_t bytes) {
    const Tracer::Span span(allocationTracer(), m_runtime.allocationSite());
    tensor.owner.reset();
    tensor.owner = BufferRef(m_allocator.acquire(bytes));
    if (m_mode.tracer != nullptr) {
        m_runtime.notePeak();
    }
}

Runtime::Runtime(Device& device, SiteTable sites, const RuntimeOptions& options)
    : m_device(device), m_sites(std::move(sites)), m_options(options),
      m_budget(options.memoryCapBytes, options.inputBytes),
      m_allocationSite(m_sites.add({"", "allocate", SpanKind::Allocation})),
      m_releaseSite(m_sites.add({"", "free", SpanKind::Allocation})) {
    for (const SiteId site : {m_allocationSite, m_releaseSite}) {
        m_sites[site].isReported = m_sites[site].isTimed = options.reuse == Allocator::Reuse::Never;
    }
    lane(0);
}

Lane& Runtime::lane(std::size_t index) {
    while (m_lanes.size() <= index) {
        m_lanes.push_back(std::make_unique<Lane>(*this, m_options.reuse));
    }
    return *m_lanes[index];
}

void Runtime::resetPeak() {
    m_peakBytes = 0;
    notePeak();
}

void Runtime::notePeak() {
    std::int64_t live = 0;
    for (const std::unique_ptr<Lane>& each : m_lanes) {
        live += each->liveBytes();
    }
    std::int64_t peak = m_peakBytes.load(std::memory_order_relaxed);
    while (live > peak && !m_peakBytes.compare_exchange_weak(peak, live, std::memory_order_relaxed)) {
    }
}

} // namespace opscope
