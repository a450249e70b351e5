#include "engine/measure/sampler.h"

#include "engine/analysis/session_points.h"
#include "engine/measure/overhead.h"
#include "engine/measure/profile_times.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

namespace opscope {
namespace {

/// Long enough that reading the clock is a ten-thousandth of it, and short enough that most escape the scheduler.
constexpr double kSampleNs = 250e3;
constexpr double kWarmUpNs = 1e6;
/// A round is short, since noise between rounds exceeds noise within one: time is better spent on more rounds.
constexpr double kSamplingNs = 4e6;
constexpr double kTracingNs = 1.5e6;
constexpr std::size_t kMostTracedCalls = 64;
/// A call this long warms itself up, and averages out its own noise.
constexpr double kLongCallNs = 10e6;

/// What has to be left of the budget for each step, in calls, counting the sample that follows it. Probes can make a
/// call of tiny kernels several times as long.
constexpr double kCallsToTrace = 5;
constexpr double kCallsToEmptyKernels = 3;

using Calls = void (Subject::*)(std::int64_t);

/// The mean of the middle half by wall time, which leaves out the calls that were preempted.
CallTrace typicalTrace(std::vector<CallTrace> traces) {
    std::ranges::sort(traces, {}, &CallTrace::wallNs);
    const std::size_t slowest = (traces.size() + 2) / 4;
    const std::size_t fastest = traces.size() / 4;
    const auto middle = std::span(traces).subspan(fastest, traces.size() - fastest - slowest);
    const auto mean = [&](const auto& field) {
        double sum = 0;
        for (const CallTrace& trace : middle) {
            sum += std::invoke(field, trace);
        }
        return sum / static_cast<double>(middle.size());
    };
    CallTrace typical = middle.front();
    for (const auto field : {&CallTrace::wallNs, &CallTrace::probeNs, &CallTrace::kernelBusyNs, &CallTrace::gapNs}) {
        typical.*field = mean(field);
    }
    for (std::size_t row = 0; row < typical.ops.size(); ++row) {
        for (const auto field : {&OpTotal::totalNs, &OpTotal::exposedNs}) {
            typical.ops[row].*field = mean([row, field](const CallTrace& trace) { return trace.ops.at(row).*field; });
        }
    }
    std::vector<const PipelineProfile*> profiles;
    for (const CallTrace& trace : middle) {
        profiles.push_back(&trace.pipeline);
        if (!trace.deviceShortfall.empty()) {
            typical.deviceShortfall = trace.deviceShortfall;
        }
    }
    typical.pipeline = combineProfiles(profiles, [](const std::vector<double>& values) {
        return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    });
    return typical;
}

class Sampler {
public:
    Sampler(Subject& subject, double firstCallNs, double budgetNs)
        : m_subject(subject), m_deadlineNs(subject.nowNs() + budgetNs), m_callNs(firstCallNs) {}

    Timings run(OverheadMethod method) {
        const bool isFirstRound = method == OverheadMethod::Undecided;
        const bool needsTrace = method == OverheadMethod::Traced || method == OverheadMethod::DeviceTimed;
        warmUp();
        // The first round traces whatever it costs, so that every point with a time has its counts and ops.
        if (isFirstRound || ((needsTrace || !isLong()) && canAfford(kCallsToTrace))) {
            trace(isFirstRound);
        }
        if (isFirstRound) {
            chooseMethod();
        } else {
            m_timings.overheadMethod = method;
            m_timesEmptyKernels =
                method == OverheadMethod::EmptyKernels && canAfford(kCallsToEmptyKernels) && m_subject.recordBranches();
        }
        // Should the budget end with the first round, two samples still give an interval.
        const int leastForLongCalls = isFirstRound ? 2 : 1;
        takeSamples(isLong() ? leastForLongCalls : 3);
        return std::move(m_timings);
    }

private:
    bool isLong() const { return m_callNs >= kLongCallNs; }
    bool canAfford(double calls) { return m_subject.nowNs() + (calls * m_callNs) <= m_deadlineNs; }

    double time(Calls calls, std::int64_t times) {
        const double startNs = m_subject.nowNs();
        (m_subject.*calls)(times);
        return m_subject.nowNs() - startNs;
    }

    /// Calls in growing batches until they are warm and long enough to time, and gives the time of one call. That is
    /// the least seen, since one preempted call would otherwise leave the batch far too small.
    double findBatch(Calls calls, std::int64_t& batch) {
        constexpr double kShortestCallNs = 0.1;
        constexpr std::int64_t kGrowth = 8;
        double callNs = kLongCallNs;
        double spentNs = 0;
        for (int attempt = 1;; ++attempt) {
            const double batchNs = time(calls, batch);
            spentNs += batchNs;
            callNs = std::clamp(batchNs / static_cast<double>(batch), kShortestCallNs, callNs);
            const auto wanted = static_cast<std::int64_t>(std::ceil(kSampleNs / callNs));
            if (attempt > 1 && spentNs >= kWarmUpNs && wanted <= 2 * batch) {
                batch = wanted;
                return callNs;
            }
            batch = std::min(wanted, batch * kGrowth);
        }
    }

    void warmUp() {
        // A first call can be long only because it started threads or was preempted, so a second has to confirm it.
        constexpr double kSurelyLongNs = 10 * kLongCallNs;
        if (isLong() && m_callNs < kSurelyLongNs && canAfford(2)) {
            m_callNs = std::min(m_callNs, time(&Subject::call, 1));
        }
        if (!isLong()) {
            m_callNs = findBatch(&Subject::call, m_timings.calls.callsPerSample);
        }
    }

    void trace(bool keepsEvents) {
        if (isLong()) {
            // Keeping events costs nothing beside a call this long, and another call would.
            m_timings.tracedCalls = 1;
            CallTrace call = keepsEvents ? m_subject.traceCallWithEvents() : m_subject.traceCall();
            std::vector<TraceEvent> events = std::exchange(call.events, {});
            m_timings.trace = call;
            call.events = std::move(events);
            keepEventsOf(std::move(call));
            return;
        }
        m_subject.traceCall();
        const std::size_t least = m_callNs < kTracingNs ? 3 : 1;
        const double endNs = m_subject.nowNs() + kTracingNs;
        std::vector<CallTrace> traces;
        while (traces.size() < least || (traces.size() < kMostTracedCalls && m_subject.nowNs() < endNs)) {
            traces.push_back(m_subject.traceCall());
        }
        m_timings.tracedCalls = static_cast<int>(traces.size());
        m_timings.trace = typicalTrace(std::move(traces));
        const bool hasStages = !m_timings.trace.pipeline.stages.empty();
        if (keepsEvents && (hasStages || m_subject.keepsTimeline())) {
            traceLanes(hasStages ? 3 : least);
        }
    }

    /// From the middle one of some calls.
    void traceLanes(std::size_t calls) {
        std::vector<CallTrace> traces(calls);
        std::ranges::generate(traces, [this] { return m_subject.traceCallWithEvents(); });
        std::ranges::sort(traces, {}, &CallTrace::wallNs);
        keepEventsOf(std::move(traces[calls / 2]));
    }

    void keepEventsOf(CallTrace call) {
        m_timings.trace.pipeline.events = call.pipeline.events;
        m_timings.trace.pipeline.droppedEvents = call.pipeline.droppedEvents;
        m_timings.lanesWallNs = call.wallNs;
        m_timings.recordedCall = std::move(call);
    }

    void chooseMethod() {
        const CallTrace& trace = m_timings.trace;
        if (!trace.deviceTiming.empty()) {
            m_timings.overheadMethod = OverheadMethod::DeviceTimed;
            return;
        }
        if (canTraceGaps(trace, m_callNs)) {
            m_timings.overheadMethod = OverheadMethod::Traced;
            return;
        }
        const bool hasTime = canAfford(kCallsToEmptyKernels);
        m_timesEmptyKernels = !trace.isConcurrent && hasTime && m_subject.recordBranches();
        if (m_timesEmptyKernels) {
            m_timings.overheadMethod = OverheadMethod::EmptyKernels;
        } else if (areProbesNegligible(trace)) {
            m_timings.overheadMethod = OverheadMethod::Traced;
        } else {
            m_timings.overheadReason = "the kernels are too short to time one by one, and ";
            m_timings.overheadReason += whyNoEmptyKernels(trace, hasTime);
        }
    }

    static const char* whyNoEmptyKernels(const CallTrace& trace, bool hasTime) {
        if (trace.isConcurrent) {
            return "on several threads they overlap the dispatch that empty kernels would measure";
        }
        return hasTime ? "the call's branches cannot be replayed with empty kernels"
                       : "the time budget left no room to time empty ones; raise --budget";
    }

    void takeYardstick() {
        if (const std::optional<double> ns = m_subject.timeYardstick()) {
            m_timings.yardstickNs.push_back(*ns);
        }
    }

    void takeSamples(int least) {
        Samples& calls = m_timings.calls;
        Samples& emptyCalls = m_timings.emptyCalls;
        if (m_timesEmptyKernels && !isLong()) {
            findBatch(&Subject::callWithEmptyKernels, emptyCalls.callsPerSample);
        }
        const auto batch = static_cast<double>(calls.callsPerSample);
        const int count = std::max(least, static_cast<int>(kSamplingNs / (batch * m_callNs)));
        ResourceUsage used;
        double wallNs = 0;
        for (int i = 0; i < count && (i == 0 || canAfford(m_timesEmptyKernels ? 2 * batch : batch)); ++i) {
            takeYardstick();
            const ResourceUsage before = m_subject.usage();
            const double startNs = m_subject.nowNs();
            calls.timesNs.push_back(time(&Subject::call, calls.callsPerSample) / batch);
            const ResourceUsage after = m_subject.usage();
            wallNs += m_subject.nowNs() - startNs;
            used.processorNs += after.processorNs - before.processorNs;
            used.pageFaults += after.pageFaults - before.pageFaults;
            if (m_timesEmptyKernels) {
                emptyCalls.timesNs.push_back(time(&Subject::callWithEmptyKernels, emptyCalls.callsPerSample) /
                                             static_cast<double>(emptyCalls.callsPerSample));
            }
        }
        takeYardstick();
        m_timings.pageFaultsPerCall =
            static_cast<double>(used.pageFaults) / (batch * static_cast<double>(calls.timesNs.size()));
        m_timings.busyThreads = used.processorNs / wallNs;
    }

    Subject& m_subject;
    double m_deadlineNs;
    /// The best guess so far.
    double m_callNs;
    bool m_timesEmptyKernels = false;
    Timings m_timings;
};

} // namespace

Timings sampleRound(Subject& subject, double firstCallNs, double budgetNs, OverheadMethod method) {
    return Sampler(subject, firstCallNs, budgetNs).run(method);
}

} // namespace opscope
