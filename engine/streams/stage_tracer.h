#pragma once

#include "engine/execute/tracer.h"
#include "engine/streams/stage_table.h"

namespace opscope {

/// What one lane records about stages in a traced call. A lane's time goes to its innermost open span.
class StageTracer {
public:
    enum class Activity : std::uint8_t {
        /// The stage that asked for an element is starved meanwhile.
        Stage,
        /// It is part of the own work of a stage whose body holds it.
        Sink,
        Starved,
        Blocked,
        /// The stage's consumer waits for its queue.
        AwaitsQueue,
    };

    /// Ticks, with the number of probes that are in them.
    struct Time {
        std::int64_t ticks = 0;
        std::int64_t ownSpans = 0;
        std::int64_t innerStageSpans = 0;
        std::int64_t opSpans = 0;

        Time& operator+=(const Time& other);
        Time& operator-=(const Time& other);
    };

    struct Total {
        std::int64_t given = 0;
        /// By this lane. A stage with threads may make elements that it never gives.
        std::int64_t made = 0;
        Time own;
        Time starved;
        Time blocked;
        std::int64_t fillSum = 0;
        std::int64_t fillSamples = 0;
    };

    struct Event {
        StageId stage = StageId::None;
        Activity activity{};
        std::int64_t start = 0;
        std::int64_t ticks = 0;
    };

    /// Times its own life. With a null tracer it does nothing.
    class Span {
    public:
        Span(StageTracer* tracer, StageId stage, Activity activity)
            : m_tracer(tracer), m_stage(stage), m_activity(activity) {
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
        friend StageTracer;

        void begin();
        void end();

        StageTracer* m_tracer;
        StageId m_stage;
        Activity m_activity;
        Span* m_outer = nullptr;
        Time m_start;
        Time m_inner;
    };

    /// `ops` traces the same lane.
    StageTracer(const Tracer& ops, std::size_t stages, std::size_t eventCap);

    Total& total(StageId stage) { return m_totals[static_cast<std::size_t>(stage)]; }
    const std::vector<Total>& totals() const { return m_totals; }
    const std::vector<Event>& events() const { return m_events; }
    std::int64_t droppedEvents() const { return m_droppedEvents; }
    std::int64_t spanCount() const { return m_spanCount; }

private:
    /// Ends the event of the open span, and gives the lane's clock and counts.
    Time interrupt();

    const Tracer& m_ops;
    std::vector<Total> m_totals;
    std::vector<Event> m_events;
    std::size_t m_eventCap;
    std::int64_t m_droppedEvents = 0;
    std::int64_t m_spanCount = 0;
    std::int64_t m_lastTicks = 0;
    Span* m_open = nullptr;
};

ProbeCost measureStageProbeCost();

} // namespace opscope
