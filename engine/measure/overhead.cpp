#include "engine/measure/overhead.h"

#include "engine/measure/statistics.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr double kShortestTimedKernelNs = 1000;
constexpr double kNegligibleProbeShare = 0.1;

/// The round's measurements of the overhead's share of a call. Each is a ratio of two times that were taken together,
/// so a machine that speeds up or slows down does not move it.
std::vector<double> sharesOf(const Timings& timings, OverheadMethod method) {
    std::vector<double> shares;
    if (method == OverheadMethod::EmptyKernels) {
        for (std::size_t i = 0; i < timings.emptyCalls.timesNs.size(); ++i) {
            shares.push_back(timings.emptyCalls.timesNs[i] / timings.calls.timesNs.at(i));
        }
    } else if (const double callNs = timings.trace.gapNs + timings.trace.kernelBusyNs; callNs > 0) {
        shares.push_back(timings.trace.gapNs / callNs);
    }
    return shares;
}

/// Gives the reason if the method yields no overhead.
std::string applyMethod(std::span<const RoundResult> rounds, OverheadMethod method, double callNs, Point& point) {
    std::vector<std::vector<double>> shares;
    std::vector<std::vector<double>> timesNs;
    for (const RoundResult& round : rounds) {
        std::vector<double> values = sharesOf(round.timings, method);
        if (!values.empty()) {
            shares.push_back(values);
            const double roundNs = median(round.timings.calls.timesNs);
            std::ranges::transform(values, values.begin(), [roundNs](double share) { return share * roundNs; });
            timesNs.push_back(std::move(values));
        }
    }
    if (shares.empty()) {
        return "the probes cost more than the call itself";
    }
    const Estimate share = estimateAcrossRounds(shares);
    const bool isTraced = method == OverheadMethod::Traced;
    if (share.value < 0 || share.value > 1) {
        return fmt::format("{} came to {:.1f}% of the call, so noise hides the true figure",
                           isTraced ? "the gaps between kernels" : "the plan with empty kernels", 100 * share.value);
    }
    const double overheadNs = share.value * callNs;
    const Estimate spread = estimateAcrossRounds(timesNs);
    point.overheadShare = share;
    point.overheadNs = Estimate{overheadNs, std::min(spread.low, overheadNs), std::max(spread.high, overheadNs)};
    point.overheadMethod = isTraced ? "traced" : "empty_kernels";
    return {};
}

} // namespace

bool canTraceGaps(const CallTrace& trace, double untracedCallNs) {
    std::int64_t longRuns = 0;
    std::int64_t shortRuns = 0;
    for (const OpTotal& op : trace.ops) {
        if (op.kind == SpanKind::Kernel && op.isTimed) {
            const bool isLong = op.totalNs >= kShortestTimedKernelNs * static_cast<double>(op.calls);
            (isLong ? longRuns : shortRuns) += op.calls;
        }
    }
    // A traced call that was preempted shows gaps that the workload does not have.
    const double gapNs = std::min(trace.gapNs, untracedCallNs);
    return gapNs > 0 && (longRuns >= shortRuns || trace.probeNs <= kNegligibleProbeShare * gapNs);
}

bool areProbesNegligible(const CallTrace& trace) {
    return trace.probeNs <= kNegligibleProbeShare * trace.wallNs;
}

void estimateOverhead(std::span<const RoundResult> rounds, Point& point) {
    const Timings& first = rounds.front().timings;
    if (first.overheadMethod == OverheadMethod::None || !point.timeNs) {
        point.overheadReason = first.overheadReason;
        return;
    }
    point.overheadReason = applyMethod(rounds, first.overheadMethod, point.timeNs->value, point);
}

} // namespace opscope
