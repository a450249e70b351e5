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
    } else if (method == OverheadMethod::DeviceTimed) {
        // Tracing slows launches, so the traced gaps are too long. It does not slow the kernels.
        if (timings.tracedCalls > 0 && timings.trace.deviceShortfall.empty()) {
            for (const double untracedNs : timings.calls.timesNs) {
                shares.push_back(1 - (timings.trace.kernelBusyNs / untracedNs));
            }
        }
    } else if (const double callNs = timings.trace.gapNs + timings.trace.kernelBusyNs; callNs > 0) {
        shares.push_back(timings.trace.gapNs / callNs);
    }
    return shares;
}

struct MethodNames {
    const char* stored;
    const char* measured;
};

MethodNames namesOf(OverheadMethod method) {
    if (method == OverheadMethod::DeviceTimed) {
        return {"device_timed", "the time left by the kernels of traced calls"};
    }
    return method == OverheadMethod::Traced ? MethodNames{"traced", "the gaps between kernels"}
                                            : MethodNames{"empty_kernels", "the plan with empty kernels"};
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
        const std::string& shortfall = rounds.front().timings.trace.deviceShortfall;
        return shortfall.empty() ? "the probes cost more than the call itself"
                                 : "the device's records of its kernels are incomplete: " + shortfall;
    }
    const Estimate share = estimateAcrossRounds(shares);
    if (share.value < 0 || share.value > 1) {
        return fmt::format("{} came to {:.1f}% of the call, so noise hides the true figure", namesOf(method).measured,
                           100 * share.value);
    }
    const double overheadNs = share.value * callNs;
    const Estimate spread = estimateAcrossRounds(timesNs);
    point.overheadShare = share;
    point.overheadNs = Estimate{overheadNs, std::min(spread.low, overheadNs), std::max(spread.high, overheadNs)};
    point.overheadMethod = namesOf(method).stored;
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

OverheadMethod overheadMethodNamed(std::string_view name) {
    for (const auto method : {OverheadMethod::Traced, OverheadMethod::EmptyKernels, OverheadMethod::DeviceTimed}) {
        if (namesOf(method).stored == name) {
            return method;
        }
    }
    return OverheadMethod::None;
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
