#include "engine/measure/summary.h"

#include "engine/measure/overhead.h"
#include "engine/measure/profile_times.h"
#include "engine/measure/statistics.h"

#include <algorithm>

namespace opscope {
namespace {

CallCounts countsOf(const CallTrace& trace) {
    const auto sumOf = [&](SpanKind kind, std::int64_t OpTotal::* field) {
        std::int64_t sum = 0;
        for (const OpTotal& op : trace.ops) {
            sum += op.kind == kind ? op.*field : 0;
        }
        return sum;
    };
    return {.kernels = trace.kernels,
            .launches = sumOf(SpanKind::Launch, &OpTotal::calls),
            .transfers = sumOf(SpanKind::Transfer, &OpTotal::calls),
            .transferBytes = sumOf(SpanKind::Transfer, &OpTotal::bytes),
            .syncs = sumOf(SpanKind::Sync, &OpTotal::calls)};
}

std::vector<const CallTrace*> tracesOf(std::span<const RoundResult> rounds) {
    std::vector<const CallTrace*> traces;
    for (const RoundResult& round : rounds) {
        if (round.timings.tracedCalls > 0) {
            traces.push_back(&round.timings.trace);
        }
    }
    return traces;
}

template <class Items, class Figure>
double medianOf(const Items& items, const Figure& figure) {
    std::vector<double> values(items.size());
    std::ranges::transform(items, values.begin(), figure);
    return median(std::move(values));
}

std::optional<double> unlessNegative(double ns) {
    return ns < 0 ? std::nullopt : std::optional(ns);
}

/// Tracing stretches the gaps of a call on an accelerator, and threads make no two calls alike. So there a row gets the
/// share of the overhead that it has of the traced gaps.
double exposedNs(const CallTrace& trace, std::size_t row, const Point& summary) {
    const bool isStretched =
        (!trace.deviceTiming.empty() || trace.isConcurrent) && summary.overheadNs && trace.gapNs > 0;
    return trace.ops[row].exposedNs * (isStretched ? summary.overheadNs->value / trace.gapNs : 1);
}

bool haveSameRows(const CallTrace& a, const CallTrace& b) {
    return std::ranges::equal(a.ops, b.ops, [](const OpTotal& x, const OpTotal& y) {
        return x.node == y.node && x.op == y.op && x.kind == y.kind;
    });
}

} // namespace

Point summarisePoint(Point planned, std::span<const RoundResult> rounds) {
    Point point = std::move(planned);
    std::vector<std::vector<double>> timesNs;
    for (const RoundResult& round : rounds) {
        timesNs.push_back(round.timings.calls.timesNs);
        point.samples += std::ssize(timesNs.back());
    }
    point.rounds = static_cast<int>(rounds.size());
    point.timeNs = estimateAcrossRounds(timesNs);
    estimateOverhead(rounds, point);
    point.pageFaults = medianOf(rounds, [](const RoundResult& round) { return round.timings.pageFaultsPerCall; });
    point.utilisation =
        medianOf(rounds, [](const RoundResult& round) { return round.timings.busyThreads; }) / point.threads;

    // Later rounds find their kernels in the cache, so only the first shows what set-up costs.
    const RoundResult& first = rounds.front();
    point.setupNs = first.setupNs;
    point.compiledKernels = first.compiledKernels;
    point.cachedKernels = first.cachedKernels;
    point.checkedAgainst = first.checkedAgainst;
    point.checkNote = first.checkNote;

    if (const std::vector<const CallTrace*> traces = tracesOf(rounds); !traces.empty()) {
        point.probeNs = medianOf(traces, &CallTrace::probeNs);
        point.peakBytes = std::ranges::max(traces, {}, &CallTrace::peakBytes)->peakBytes;
        point.counts = countsOf(*traces.front());
    }
    return point;
}

std::vector<OpRecord> summariseOps(const Point& summary, std::span<const RoundResult> rounds) {
    std::vector<const CallTrace*> traces = tracesOf(rounds);
    if (traces.empty()) {
        // A script has no trace, but may say where its ops went.
        traces.push_back(&rounds.front().timings.trace);
    }
    const CallTrace& first = *traces.front();
    std::erase_if(traces, [&](const CallTrace* trace) { return !haveSameRows(*trace, first); });

    std::vector<OpRecord> records;
    double otherPartsNs = 0;
    for (std::size_t row = 0; row < first.ops.size(); ++row) {
        const OpTotal& op = first.ops[row];
        const double totalNs = medianOf(traces, [row](const CallTrace* trace) { return trace->ops[row].totalNs; });
        const double partNs = medianOf(traces, [&](const CallTrace* trace) { return exposedNs(*trace, row, summary); });
        const bool isPart = op.isTimed && op.kind != SpanKind::Kernel;
        records.push_back({op.node, op.op, std::string(spanKindName(op.kind)), op.requestedDevice, op.device, op.reason,
                           op.calls, op.isTimed ? unlessNegative(totalNs) : std::nullopt,
                           isPart ? unlessNegative(partNs) : std::nullopt, op.bytes, op.source});
        otherPartsNs += records.back().exposedNs.value_or(0);
    }
    if (summary.overheadNs && summary.isTraced()) {
        const std::string dispatch(spanKindName(SpanKind::Dispatch));
        const std::optional<double> restNs = unlessNegative(summary.overheadNs->value - otherPartsNs);
        records.push_back({"", dispatch, dispatch, "cpu", "cpu", "", first.kernels, restNs, restNs});
    }
    return records;
}

PipelineRecord summarisePipeline(std::span<const RoundResult> rounds) {
    const std::vector<const CallTrace*> traces = tracesOf(rounds);
    if (traces.empty()) {
        return {};
    }
    std::vector<const PipelineProfile*> profiles(traces.size());
    std::ranges::transform(traces, profiles.begin(), [](const CallTrace* trace) { return &trace->pipeline; });
    return {.profile = combineProfiles(profiles, median),
            .wallNs = medianOf(traces, [](const CallTrace* trace) { return trace->gapNs + trace->kernelBusyNs; }),
            .lanesWallNs = rounds.front().timings.lanesWallNs};
}

std::vector<SampleSeries> rawSamples(const RoundResult& round, int number) {
    const Timings& timings = round.timings;
    std::vector<SampleSeries> series{
        {number, round.process, "call", timings.calls.callsPerSample, timings.calls.timesNs},
        {number, round.process, "empty_call", timings.emptyCalls.callsPerSample, timings.emptyCalls.timesNs},
        {number, round.process, "yardstick", 1, timings.yardstickNs},
    };
    if (timings.tracedCalls > 0) {
        series.push_back({number, round.process, "traced_gap", timings.tracedCalls, {timings.trace.gapNs}});
        series.push_back({number, round.process, "traced_kernels", timings.tracedCalls, {timings.trace.kernelBusyNs}});
    }
    return series;
}

} // namespace opscope
