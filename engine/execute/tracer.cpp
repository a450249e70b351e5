#include "engine/execute/tracer.h"

#include "engine/platform/cycle_clock.h"

#include <algorithm>
#include <array>
#include <utility>

namespace opscope {
/// Spins, as it is held for a few instructions.
class KernelActivity::Guard {
public:
    Guard(std::atomic_flag& lock, bool isShared) : m_lock(isShared ? &lock : nullptr) {
        while (m_lock != nullptr && m_lock->test_and_set(std::memory_order_acquire)) {
        }
    }
    ~Guard() {
        if (m_lock != nullptr) {
            m_lock->clear(std::memory_order_release);
        }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

private:
    std::atomic_flag* m_lock;
};

void KernelActivity::enter(std::int64_t now, bool isShared) {
    const Guard guard(m_lock, isShared);
    if (m_running++ == 0) {
        m_since = std::max(now, m_since);
    }
}

void KernelActivity::leave(std::int64_t now, bool isShared) {
    const Guard guard(m_lock, isShared);
    if (--m_running == 0) {
        // Threads can get here in another order than they read the clock; no time may count twice.
        m_busyTicks += std::max<std::int64_t>(now - m_since, 0);
        m_since = std::max(now, m_since);
        ++m_stretches;
    }
}

void Tracer::Span::begin() {
    m_outer = std::exchange(m_tracer->m_open, this);
    m_start = readTicks();
    if (m_isKernel) {
        m_tracer->m_activity.enter(m_start, m_tracer->m_isWorker);
    }
}

void Tracer::Span::end() {
    const std::int64_t now = readTicks();
    const std::int64_t ticks = now - m_start;
    if (m_isKernel) {
        m_tracer->m_activity.leave(now, m_tracer->m_isWorker);
    }
    Total& total = m_tracer->total(m_site);
    ++total.calls;
    ++total.spans;
    ++m_tracer->m_spanCount;
    total.ticks += ticks - m_innerTicks;
    total.innerSpans += m_innerSpans;
    if (m_tracer->m_events.size() < m_tracer->m_eventCap) {
        m_tracer->m_events.push_back({m_site, m_start, ticks});
    }
    m_tracer->m_open = m_outer;
    if (m_outer != nullptr) {
        m_outer->m_innerTicks += ticks;
        ++m_outer->m_innerSpans;
    }
}

Tracer::Tracer(KernelActivity& activity, bool isWorker, std::size_t sites, std::size_t eventCap)
    : m_activity(activity), m_isWorker(isWorker), m_totals(sites), m_events(eventCap), m_eventCap(eventCap) {
    m_events.clear(); // Its pages have been touched, so none faults inside the call.
}

Tracer::Total& Tracer::total(SiteId site) {
    const auto index = static_cast<std::size_t>(site);
    if (index >= m_totals.size()) {
        m_totals.resize(index + 1); // retrace makes some sites in its first call.
    }
    return m_totals[index];
}

ProbeCost measureProbeCost() {
    constexpr int kSpans = 200;
    std::array<ProbeCost, 9> trials;
    for (ProbeCost& trial : trials) {
        KernelActivity activity;
        Tracer tracer(activity, false, 1, 0);
        const std::int64_t start = readTicks();
        for (int span = 0; span < kSpans; ++span) {
            const Tracer::Span empty(&tracer, SiteId{}, true);
        }
        const std::int64_t ticks = readTicks() - start;
        trial = {ticksToNs(activity.busyTicks()) / kSpans, ticksToNs(ticks) / kSpans};
    }
    std::ranges::sort(trials, {}, &ProbeCost::totalNs);
    return trials[trials.size() / 2];
}

} // namespace opscope
