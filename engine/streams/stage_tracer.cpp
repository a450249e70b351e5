#include "engine/streams/stage_tracer.h"

#include "engine/platform/cycle_clock.h"

#include <algorithm>
#include <array>
#include <utility>

namespace opscope {

StageTracer::Time& StageTracer::Time::operator+=(const Time& other) {
    ticks += other.ticks;
    ownSpans += other.ownSpans;
    innerStageSpans += other.innerStageSpans;
    opSpans += other.opSpans;
    return *this;
}

StageTracer::Time& StageTracer::Time::operator-=(const Time& other) {
    return *this += {-other.ticks, -other.ownSpans, -other.innerStageSpans, -other.opSpans};
}

void StageTracer::Span::begin() {
    m_start = m_tracer->interrupt();
    m_outer = std::exchange(m_tracer->m_open, this);
}

void StageTracer::Span::end() {
    Time whole = m_tracer->interrupt();
    whole -= m_start;
    whole.ownSpans = 1;
    ++m_tracer->m_spanCount;
    m_tracer->m_open = m_outer;

    Total& total = m_tracer->total(m_stage);
    if (m_activity == Activity::Stage || m_activity == Activity::Sink) {
        total.own += whole;
        total.own -= m_inner;
    } else if (m_activity != Activity::AwaitsQueue) {
        (m_activity == Activity::Starved ? total.starved : total.blocked) += whole;
    }
    if (m_outer != nullptr && m_activity != Activity::Sink) {
        m_outer->m_inner += whole;
    }
    if (m_outer != nullptr && m_activity == Activity::Stage) {
        m_tracer->total(m_outer->m_stage).starved += whole;
    }
}

StageTracer::StageTracer(const Tracer& ops, std::size_t stages, std::size_t eventCap)
    : m_ops(ops), m_totals(stages), m_events(eventCap), m_eventCap(eventCap) {
    m_events.clear(); // Its pages have been touched, so none faults inside the call.
}

StageTracer::Time StageTracer::interrupt() {
    const std::int64_t now = readTicks();
    const std::int64_t since = std::exchange(m_lastTicks, now);
    if (m_open != nullptr && m_events.size() < m_eventCap) {
        m_events.push_back({m_open->m_stage, m_open->m_activity, since, now - since});
    } else if (m_open != nullptr) {
        ++m_droppedEvents;
    }
    return {now, 0, m_spanCount, m_ops.spanCount()};
}

ProbeCost measureStageProbeCost() {
    constexpr int kSpans = 200;
    constexpr StageId kOuter{0};
    constexpr StageId kInner{1};
    KernelActivity activity;
    const Tracer ops(activity, false, 0, 0);
    std::array<ProbeCost, 9> trials;
    for (ProbeCost& trial : trials) {
        StageTracer tracer(ops, 2, 0);
        const StageTracer::Span outer(&tracer, kOuter, StageTracer::Activity::Sink);
        const std::int64_t start = readTicks();
        for (int span = 0; span < kSpans; ++span) {
            const StageTracer::Span empty(&tracer, kInner, StageTracer::Activity::Stage);
        }
        const std::int64_t ticks = readTicks() - start;
        trial = {ticksToNs(tracer.total(kInner).own.ticks) / kSpans, ticksToNs(ticks) / kSpans};
    }
    std::ranges::sort(trials, {}, &ProbeCost::totalNs);
    return trials[trials.size() / 2];
}

} // namespace opscope
