#pragma once

#include "engine/check/site_table.h"
#include "engine/platform/cycle_clock.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

namespace opscope {

/// The time in which at least one kernel runs, over all lanes. Where lanes run at once, it also gives each other
/// moment to one kind of overhead, so that eight threads that sleep together count once.
class KernelActivity {
public:
    /// The time that went to one kind, and the pieces that it came in.
    struct Claim {
        std::int64_t ticks = 0;
        std::int64_t pieces = 0;
    };

    struct Stretch {
        std::int64_t start = 0;
        std::int64_t end = 0;
    };

    struct Busy {
        std::int64_t ticks = 0;
        std::int64_t stretches = 0;
    };

    KernelActivity() = default;
    explicit KernelActivity(const SiteTable& sites);

    /// A kernel of a lane that runs beside others.
    void enter(std::int64_t now);
    void leave(std::int64_t now);
    /// A kernel of the only lane.
    void addAlone(Stretch kernel) {
        m_busyTicks += kernel.end - kernel.start;
        ++m_stretches;
        if (m_log != nullptr) [[unlikely]] {
            m_log->push_back(kernel);
        }
    }

    /// A lane that runs beside others turns from one kind of overhead to another. Kernel stands for none.
    void turn(std::int64_t now, SpanKind from, SpanKind to);
    /// Kernel for a site that is newer than this object.
    SpanKind kindOf(SiteId site) const;
    /// True the first time only: the first tracer is that of the calling lane.
    bool admitsCaller() { return !std::exchange(m_hasCaller, true); }

    /// Adds each stretch of busy time to the list from now on. Null ends that, and with it the open stretch.
    void logInto(std::vector<Stretch>* log);
    /// Time in which only the kernels of other processes ran. Waiting for them, or talking to them, had claimed it.
    void addForeign(Busy busy);
    /// May be read while other lanes run.
    Busy busySoFar();

    const Claim& claimOf(SpanKind kind) const { return m_claims.at(static_cast<std::size_t>(kind)); }
    std::int64_t busyTicks() const { return m_busyTicks; }
    /// How many separate stretches make up the busy time.
    std::int64_t stretches() const { return m_stretches; }

private:
    class Guard;

    static constexpr std::size_t kKinds = static_cast<std::size_t>(SpanKind::Sleep) + 1;

    void settle(std::int64_t now);

    std::atomic_flag m_lock;
    int m_running = 0;
    std::int64_t m_since = 0;
    std::int64_t m_busyTicks = 0;
    std::int64_t m_stretches = 0;
    std::vector<Stretch>* m_log = nullptr;

    std::vector<SpanKind> m_kinds;
    bool m_hasCaller = false;
    std::int64_t m_settledUntil = 0;
    /// Both by kind.
    std::array<int, kKinds> m_lanesIn{};
    std::array<Claim, kKinds> m_claims{};
};

/// What one lane records in a traced call, into memory that is set aside before it.
class Tracer {
public:
    struct Total {
        std::int64_t calls = 0;
        std::int64_t spans = 0;
        /// Without the spans inside.
        std::int64_t ticks = 0;
        std::int64_t innerSpans = 0;
        std::int64_t bytes = 0;
    };

    struct Event {
        SiteId site{};
        std::int64_t start = 0;
        std::int64_t ticks = 0;
    };

    /// Sums so far, whose differences tell what one run of a mapspec or a call took.
    struct Running {
        std::int64_t kernels = 0;
        std::int64_t kernelTicks = 0;
        /// Of the workers that this lane has waited for: their spans, and the processor time of those in processes.
        std::int64_t workerSpans = 0;
        double foreignProcessorNs = 0;
        /// What recording has cost: about a probe for each such run, and these ticks.
        std::int64_t functionRuns = 0;
        std::int64_t recordingTicks = 0;
        /// The most live tensor memory since the innermost such run began.
        std::int64_t peakBytes = 0;
    };

    /// Times its own life. With a null tracer it does nothing. No span may lie inside that of a kernel.
    class Span {
    public:
        Span(Tracer* tracer, SiteId site, bool isKernel = false)
            : m_tracer(tracer), m_site(site), m_isKernel(isKernel) {
            if (m_tracer != nullptr) {
                begin();
            }
        }
        ~Span() {
            if (m_tracer != nullptr) {
                end();
            }
        }
        Span(const Span&) = delete;
        Span& operator=(const Span&) = delete;

    private:
        friend class Tracer;

        void begin();
        void end();

        Tracer* m_tracer;
        SiteId m_site;
        bool m_isKernel;
        Span* m_outer = nullptr;
        std::int64_t m_start = 0;
        std::int64_t m_innerTicks = 0;
        std::int64_t m_innerSpans = 0;
    };

    Tracer(KernelActivity& activity, bool isWorker, std::size_t sites, std::size_t eventCap);

    void count(SiteId site) { ++total(site).calls; }
    void addBytes(SiteId site, std::int64_t bytes) { total(site).bytes += bytes; }
    /// Past the memory set aside, too: the spans are then laid over those of an accelerator.
    void keepAllEvents() { m_eventCap = m_events.max_size(); }
    void keepEventsUpTo(std::size_t cap) { m_eventCap = cap; }
    std::size_t eventRoom() const { return m_eventCap - m_events.size(); }

    /// Both take in what a worker process has recorded.
    void absorb(SiteId site, const Total& foreign);
    void absorb(const Event& foreign);

    KernelActivity& activity() const { return m_activity; }
    Running& running() { return m_running; }
    const Running& running() const { return m_running; }

    /// Whether its lane may run beside others.
    bool isWorker() const { return m_isWorker; }
    /// How many spans have ended so far.
    std::int64_t spanCount() const { return m_spanCount; }
    const std::vector<Total>& totals() const { return m_totals; }
    const std::vector<Event>& events() const { return m_events; }

private:
    Total& total(SiteId site) {
        const auto index = static_cast<std::size_t>(site);
        if (index >= m_totals.size()) [[unlikely]] {
            addSitesUpTo(index); // retrace makes some sites in its first call.
        }
        return m_totals[index];
    }
    void addSitesUpTo(std::size_t index);
    void turnTo(const Span* innermost, std::int64_t now);

    KernelActivity& m_activity;
    bool m_isWorker;
    bool m_isCaller;
    SpanKind m_doing = SpanKind::Kernel;
    std::vector<Total> m_totals;
    std::vector<Event> m_events;
    std::size_t m_eventCap;
    Span* m_open = nullptr;
    Running m_running;
    std::int64_t m_spanCount = 0;
};

/// Or the clock is read while a tiny kernel still runs, and it seems to take no time. A second fence at the start of a
/// span would make such kernels seem far longer than they are in an untraced call.
[[gnu::always_inline]] inline void finishInstructions() {
#ifdef __x86_64__
    __builtin_ia32_lfence();
#endif
}

[[gnu::always_inline]] inline void Tracer::Span::begin() {
    if (!m_isKernel) {
        m_outer = std::exchange(m_tracer->m_open, this);
    }
    m_start = readTicks();
    if (m_tracer->m_isWorker) [[unlikely]] {
        if (m_isKernel) {
            m_tracer->m_activity.enter(m_start);
            m_start = readTicks(); // The wait for the other lanes' lock is no part of the kernel.
        } else {
            m_tracer->turnTo(this, m_start);
        }
    }
}

[[gnu::always_inline]] inline void Tracer::Span::end() {
    finishInstructions();
    const std::int64_t now = readTicks();
    const std::int64_t ticks = now - m_start;
    Tracer& tracer = *m_tracer;
    Total& total = tracer.total(m_site);
    if (tracer.m_isWorker) [[unlikely]] {
        m_isKernel ? tracer.m_activity.leave(now) : tracer.turnTo(m_outer, now);
    } else if (m_isKernel) {
        tracer.m_activity.addAlone({m_start, now});
    }
    if (m_isKernel) {
        ++tracer.m_running.kernels;
        tracer.m_running.kernelTicks += ticks;
    } else {
        total.ticks -= m_innerTicks;
        total.innerSpans += m_innerSpans;
        tracer.m_open = m_outer;
    }
    ++total.calls;
    ++total.spans;
    ++tracer.m_spanCount;
    total.ticks += ticks;
    if (tracer.m_events.size() < tracer.m_eventCap) {
        tracer.m_events.push_back({m_site, m_start, ticks});
    }
    if (Span* outer = tracer.m_open) {
        outer->m_innerTicks += ticks;
        ++outer->m_innerSpans;
    }
}

/// What a probe costs on this machine, now.
struct ProbeCost {
    /// The time that a span round nothing reads.
    double insideNs = 0;
    /// The time that a span adds to the call.
    double totalNs = 0;
};

ProbeCost measureProbeCost();

} // namespace opscope
