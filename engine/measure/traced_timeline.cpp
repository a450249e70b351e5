#include "engine/measure/traced_timeline.h"

#include "engine/analysis/worker_lanes.h"
#include "engine/devices/host_device.h"
#include "engine/store/pipeline_record.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace opscope {
namespace {

/// How far a device's clock may be off the host's.
constexpr double kClockSlackNs = 5e3;

/// The host's events that ask for one op on a device, and the device's events for it. Both index CallTrace::events.
struct Queued {
    std::vector<std::size_t> asked;
    std::vector<std::size_t> done;
    /// With the events that were dropped. Copies are only counted on the host.
    std::int64_t askedInAll = 0;
    std::int64_t doneInAll = 0;
};

/// A device says which op an event is of, but not which launch. Its queue runs in order, so the two can be counted off.
class FlowFinder {
public:
    explicit FlowFinder(const CallTrace& trace) : m_trace(trace), m_flows(trace.events.size()) {}

    /// By event.
    std::vector<std::uint32_t> find() {
        std::vector<Queued*> queueOfRow;
        for (const OpTotal& row : m_trace.ops) {
            const bool isQueued =
                row.device != kHostDeviceName &&
                (row.kind == SpanKind::Kernel || row.kind == SpanKind::Launch || row.kind == SpanKind::Transfer);
            Queued* queued = isQueued ? &m_queued[{row.node, row.op, row.device, row.source}] : nullptr;
            if (queueOfRow.emplace_back(queued) != nullptr) {
                (row.kind == SpanKind::Kernel ? queued->doneInAll : queued->askedInAll) += row.calls;
            }
        }
        for (std::size_t index = 0; index < m_trace.events.size(); ++index) {
            const TraceEvent& event = m_trace.events[index];
            if (Queued* queued = queueOfRow.at(static_cast<std::size_t>(event.op))) {
                (event.lane < 0 ? queued->done : queued->asked).push_back(index);
            }
        }
        for (auto& [key, queued] : m_queued) {
            for (auto* events : {&queued.asked, &queued.done}) {
                std::ranges::sort(*events, {}, [this](std::size_t event) { return startOf(event); });
            }
            countOff(queued);
        }
        linkCapturedGraph();
        return std::move(m_flows);
    }

private:
    double startOf(std::size_t event) const { return m_trace.events[event].startNs; }

    void link(std::size_t asked, std::size_t done) {
        m_flows[asked] = m_flows[done] = static_cast<std::uint32_t>(asked + 1);
    }

    /// A library may run several kernels for each launch. Where the counts do not work out, nothing is linked.
    void countOff(const Queued& queued) {
        const std::int64_t done = std::max(queued.doneInAll, std::ssize(queued.done));
        const bool isUncounted = queued.doneInAll == 0 && m_trace.droppedEvents > 0;
        if (queued.askedInAll == 0 || done == 0 || (!isUncounted && done % queued.askedInAll != 0)) {
            return;
        }
        const auto each = static_cast<std::size_t>(isUncounted ? 1 : done / queued.askedInAll);
        const std::size_t pairs = std::min(queued.done.size(), each * queued.asked.size());
        for (std::size_t index = 0; index < pairs; ++index) {
            if (startOf(queued.done[index]) + kClockSlackNs < startOf(queued.asked[index / each])) {
                return;
            }
        }
        for (std::size_t index = 0; index < pairs; ++index) {
            link(queued.asked[index / each], queued.done[index]);
        }
    }

    /// One launch starts a whole graph. It is linked to the first of the kernels that have no launch of their own.
    void linkCapturedGraph() {
        std::optional<std::size_t> launch;
        std::optional<std::size_t> first;
        for (const auto& [key, queued] : m_queued) {
            if (std::get<0>(key).empty() && queued.asked.size() == 1 && queued.doneInAll == 0 &&
                m_trace.ops[static_cast<std::size_t>(m_trace.events[queued.asked[0]].op)].kind == SpanKind::Launch) {
                launch = queued.asked[0];
            } else if (queued.askedInAll == 0 && !queued.done.empty() &&
                       (!first || startOf(queued.done[0]) < startOf(*first))) {
                first = queued.done[0];
            }
        }
        if (launch && first) {
            link(*launch, *first);
        }
    }

    const CallTrace& m_trace;
    /// By node, op, device and source.
    std::map<std::tuple<std::string, std::string, std::string, std::string>, Queued> m_queued;
    std::vector<std::uint32_t> m_flows;
};

/// Both ends are rounded, so that what was nested stays so.
template <class Event>
TimelineSpan spanOf(const Event& event, std::size_t op, std::uint32_t flow = 0) {
    const std::int64_t startNs = std::llround(event.startNs);
    const std::int64_t endNs = std::llround(event.startNs + event.durationNs);
    return {startNs, std::max<std::int64_t>(endNs - startNs, 0), static_cast<std::uint32_t>(op), flow};
}

void cut(TimelineLane& lane, std::int64_t atNs) {
    lane.cutAtNs = std::min(atNs, lane.cutAtNs.value_or(atNs));
}

class TimelineBuilder {
public:
    explicit TimelineBuilder(const CallTrace& trace) : m_trace(trace) {}

    TimelineRecord build(std::size_t mostSpans) {
        addOps();
        addStages();
        if (m_trace.droppedEvents > 0 && !m_trace.deviceTiming.empty() && !m_trace.events.empty()) {
            cutAll(std::llround(std::ranges::max(m_trace.events, {}, &TraceEvent::startNs).startNs));
        } else if (m_trace.droppedEvents > 0) {
            cutFullLanes(m_trace.events);
        }
        if (m_trace.pipeline.droppedEvents > 0) {
            cutFullLanes(m_trace.pipeline.events);
        }
        dropCutSpans();
        keepEarliest(mostSpans);

        m_record.wallNs = std::llround(m_trace.wallNs);
        m_record.shortfall = m_trace.deviceShortfall;
        m_record.droppedSpans = m_trace.droppedEvents + m_trace.pipeline.droppedEvents + std::ssize(m_trace.events) +
                                std::ssize(m_trace.pipeline.events);
        for (auto& [key, lane] : m_lanes) {
            std::ranges::stable_sort(lane.spans, {}, &TimelineSpan::startNs);
            m_record.droppedSpans -= std::ssize(lane.spans);
            m_record.lanes.push_back(std::move(lane));
        }
        return std::move(m_record);
    }

private:
    /// Sorts threads first, and each device's kernels before its copies.
    using LaneKey = std::tuple<bool, std::int32_t, LaneKind>;

    TimelineLane& threadLane(std::int32_t number) {
        const auto [entry, isNew] = m_lanes.try_emplace({false, number, LaneKind::Thread});
        if (isNew) {
            entry->second = {.name = laneName(number), .device = std::string(kHostDeviceName)};
        }
        return entry->second;
    }

    TimelineLane& deviceLane(std::int32_t number, const OpTotal& row) {
        const LaneKind kind = row.kind == SpanKind::Transfer ? LaneKind::Copies : LaneKind::Kernels;
        const auto [entry, isNew] = m_lanes.try_emplace({true, -number, kind});
        if (isNew) {
            entry->second = {row.device + (kind == LaneKind::Copies ? " copies" : " kernels"), kind, row.device};
        }
        return entry->second;
    }

    void addOps() {
        for (const OpTotal& row : m_trace.ops) {
            m_record.ops.push_back({row.node, row.op, std::string(spanKindName(row.kind)), row.device});
        }
        const std::vector<std::uint32_t> flows = FlowFinder(m_trace).find();
        for (std::size_t index = 0; index < flows.size(); ++index) {
            const TraceEvent& event = m_trace.events[index];
            const auto row = static_cast<std::size_t>(event.op);
            TimelineLane& lane = event.lane < 0 ? deviceLane(event.lane, m_trace.ops[row]) : threadLane(event.lane);
            lane.spans.push_back(spanOf(event, row, flows[index]));
        }
    }

    /// Each stage is one op for each state that it is seen in.
    void addStages() {
        std::map<std::pair<std::int32_t, StageState>, std::size_t> ops;
        for (const StageEvent& event : m_trace.pipeline.events) {
            const auto [entry, isNew] = ops.try_emplace({event.stage, event.state}, m_record.ops.size());
            if (isNew) {
                const StageProfile& stage = m_trace.pipeline.stages.at(static_cast<std::size_t>(event.stage));
                const std::string_view kind =
                    event.state == StageState::Working ? "stage" : stageStateName(event.state);
                m_record.ops.push_back({stage.node, stage.op, std::string(kind), std::string(kHostDeviceName)});
            }
            threadLane(event.lane).spans.push_back(spanOf(event, entry->second));
        }
    }

    /// All threads have one cap, so those that reached it have the most events.
    template <class Event>
    void cutFullLanes(const std::vector<Event>& events) {
        struct Extent {
            std::size_t events = 0;
            std::int64_t endNs = 0;
        };
        std::map<std::int32_t, Extent> extents;
        std::size_t most = 0;
        for (const Event& event : events) {
            Extent& extent = extents[event.lane];
            most = std::max(most, ++extent.events);
            extent.endNs = std::max(extent.endNs, spanOf(event, 0).endNs());
        }
        for (const auto& [lane, extent] : extents) {
            if (extent.events == most) {
                cut(threadLane(lane), extent.endNs);
            }
        }
    }

    void cutAll(std::int64_t atNs) {
        for (auto& [key, lane] : m_lanes) {
            cut(lane, atNs);
        }
    }

    /// A thread's ops and stages are capped apart, and one without the other would mislead.
    void dropCutSpans() {
        for (auto& [key, lane] : m_lanes) {
            if (const std::optional<std::int64_t> cutAtNs = lane.cutAtNs) {
                std::erase_if(lane.spans, [&](const TimelineSpan& span) { return span.startNs > *cutAtNs; });
            }
        }
    }

    void keepEarliest(std::size_t mostSpans) {
        std::vector<std::int64_t> startsNs;
        for (const auto& [key, lane] : m_lanes) {
            std::ranges::transform(lane.spans, std::back_inserter(startsNs), &TimelineSpan::startNs);
        }
        if (startsNs.size() <= mostSpans) {
            return;
        }
        const auto firstDropped = startsNs.begin() + static_cast<std::ptrdiff_t>(mostSpans);
        std::ranges::nth_element(startsNs, firstDropped);
        cutAll(*firstDropped - 1);
        dropCutSpans();
    }

    const CallTrace& m_trace;
    TimelineRecord m_record;
    std::map<LaneKey, TimelineLane> m_lanes;
};

} // namespace

TimelineRecord timelineOf(const CallTrace& trace, std::size_t mostSpans) {
    return TimelineBuilder(trace).build(mostSpans);
}

void capStageEvents(PipelineProfile& profile, std::size_t most) {
    if (profile.events.size() <= most) {
        return;
    }
    std::map<std::int32_t, std::size_t> kept;
    for (const StageEvent& event : profile.events) {
        kept.try_emplace(event.lane);
    }
    std::vector<StageEvent> first;
    for (const StageEvent& event : profile.events) {
        if (kept[event.lane]++ < most / kept.size()) {
            first.push_back(event);
        }
    }
    profile.droppedEvents += std::ssize(profile.events) - std::ssize(first);
    profile.events = std::move(first);
}

} // namespace opscope
