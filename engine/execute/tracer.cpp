#include "engine/execute/tracer.h"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

namespace opscope {
namespace {

/// Which kind gets a moment in which lanes do several. Waiting on a queue is last, as it only waits for the others.
constexpr std::array kPrecedence{SpanKind::Transfer,   SpanKind::Io,       SpanKind::Sleep, SpanKind::HostCall,
                                 SpanKind::Allocation, SpanKind::Launch,   SpanKind::Sync,  SpanKind::GraphBuilding,
                                 SpanKind::Dispatch,   SpanKind::QueueWait};

} // namespace

/// Spins, as it is held for a few instructions. With more threads than cores, its holder may need this core.
class KernelActivity::Guard {
public:
    explicit Guard(std::atomic_flag& lock) : m_lock(lock) {
        while (m_lock.test_and_set(std::memory_order_acquire)) {
            constexpr int kSpinsBeforeYielding = 2000;
            for (int spins = 0; m_lock.test(std::memory_order_relaxed); ++spins) {
                if (spins == kSpinsBeforeYielding) {
                    std::this_thread::yield();
                    spins = 0;
                }
            }
        }
    }
    ~Guard() { m_lock.clear(std::memory_order_release); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

private:
    std::atomic_flag& m_lock;
};

KernelActivity::KernelActivity(const SiteTable& sites) {
    for (std::size_t index = 0; index < sites.size(); ++index) {
        m_kinds.push_back(sites[static_cast<SiteId>(index)].kind);
    }
}

SpanKind KernelActivity::kindOf(SiteId site) const {
    const auto index = static_cast<std::size_t>(site);
    return index < m_kinds.size() ? m_kinds[index] : SpanKind::Kernel;
}

void KernelActivity::turn(std::int64_t now, SpanKind from, SpanKind to) {
    const Guard guard(m_lock);
    settle(now);
    --m_lanesIn.at(static_cast<std::size_t>(from));
    ++m_lanesIn.at(static_cast<std::size_t>(to));
}

void KernelActivity::settle(std::int64_t now) {
    const std::int64_t ticks = now - std::max(m_settledUntil, m_since);
    if (m_running > 0 || ticks <= 0) {
        return;
    }
    m_settledUntil = now;
    for (const SpanKind kind : kPrecedence) {
        if (const auto index = static_cast<std::size_t>(kind); m_lanesIn.at(index) > 0) {
            m_claims.at(index).ticks += ticks;
            ++m_claims.at(index).pieces;
            return;
        }
    }
}

void KernelActivity::enter(std::int64_t now) {
    const Guard guard(m_lock);
    settle(now);
    now = std::max(now, m_settledUntil);
    if (m_running++ == 0) {
        m_since = std::max(now, m_since);
    }
}

void KernelActivity::leave(std::int64_t now) {
    const Guard guard(m_lock);
    if (--m_running == 0) {
        if (m_log != nullptr) {
            m_log->push_back({m_since, now});
        }
        // Threads can get here in another order than they read the clock; no time may count twice.
        m_busyTicks += std::max<std::int64_t>(now - m_since, 0);
        m_since = std::max(now, m_since);
        ++m_stretches;
    }
}

void KernelActivity::logInto(std::vector<Stretch>* log) {
    const Guard guard(m_lock);
    if (m_log != nullptr && m_running > 0) {
        m_log->push_back({m_since, readTicks()});
    }
    m_log = log;
}

void KernelActivity::addForeign(Busy busy) {
    const Guard guard(m_lock);
    m_busyTicks += busy.ticks;
    m_stretches += busy.stretches;
    for (const SpanKind kind : {SpanKind::QueueWait, SpanKind::Io}) {
        Claim& claim = m_claims.at(static_cast<std::size_t>(kind));
        const std::int64_t taken = std::min(busy.ticks, claim.ticks);
        claim.ticks -= taken;
        busy.ticks -= taken;
    }
}

KernelActivity::Busy KernelActivity::busySoFar() {
    const Guard guard(m_lock);
    return {m_busyTicks, m_stretches};
}

Tracer::Tracer(KernelActivity& activity, bool isWorker, std::size_t sites, std::size_t eventCap)
    : m_activity(activity), m_isWorker(isWorker), m_isCaller(activity.admitsCaller()), m_totals(sites),
      m_events(eventCap), m_eventCap(eventCap) {
    m_events.clear(); // Its pages have been touched, so none faults inside the call.
}

void Tracer::turnTo(const Span* innermost, std::int64_t now) {
    SpanKind kind = innermost == nullptr ? SpanKind::Kernel : m_activity.kindOf(innermost->m_site);
    if (kind == SpanKind::QueueWait && !m_isCaller) {
        kind = SpanKind::Kernel; // An idle worker holds nothing up.
    }
    if (kind != m_doing) {
        m_activity.turn(now, std::exchange(m_doing, kind), kind);
    }
}

void Tracer::absorb(SiteId site, const Total& foreign) {
    Total& own = total(site);
    own = {own.calls + foreign.calls, own.spans + foreign.spans, own.ticks + foreign.ticks,
           own.innerSpans + foreign.innerSpans, own.bytes + foreign.bytes};
}

void Tracer::absorb(const Event& foreign) {
    if (m_events.size() < m_eventCap) {
        m_events.push_back(foreign);
    }
}

void Tracer::addSitesUpTo(std::size_t index) {
    m_totals.resize(index + 1);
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
