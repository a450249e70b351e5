#include "engine/traces/trace_clock.h"

#include "engine/errors.h"

#include <algorithm>
#include <cstdlib>

namespace opscope {
namespace {

constexpr std::int64_t kMinuteNs = 60'000'000'000;
constexpr std::int64_t kWeekNs = kMinuteNs * 60 * 24 * 7;

/// A profiler writes 0, or a time of another clock, for a start that it has lost. One such span would stretch the
/// trace over years.
void dropStrayTimes(std::vector<TraceSpan>& spans) {
    std::vector<std::int64_t> starts;
    for (const TraceSpan& span : spans) {
        if (span.isTimed && span.startNs != 0) {
            starts.push_back(span.startNs);
        }
    }
    if (starts.empty()) {
        return;
    }
    const bool isZeroStray = std::ranges::min(starts) > 10 * kMinuteNs;
    const auto middle = starts.begin() + (std::ssize(starts) / 2);
    std::ranges::nth_element(starts, middle);
    for (TraceSpan& span : spans) {
        if ((span.startNs == 0 && isZeroStray) || std::abs(span.startNs - *middle) > kWeekNs) {
            span.isTimed = false;
        }
    }
}

} // namespace

TraceExtent alignTimes(Trace& trace) {
    dropStrayTimes(trace.spans);
    std::optional<std::int64_t> firstNs;
    std::optional<std::int64_t> lastNs;
    for (TraceSpan& span : trace.spans) {
        // Python frames also cover the profiler's own start and stop.
        if (!span.isTimed || span.category == TraceCategory::Python) {
            continue;
        }
        // A step that is open when the profiler stops gets the time at which the file was written as its end.
        if (span.category == TraceCategory::Annotation && trace.stopNs > span.startNs) {
            span.durationNs = std::min(span.durationNs, *trace.stopNs - span.startNs);
        }
        firstNs = std::min(firstNs.value_or(span.startNs), span.startNs);
        lastNs = std::max(lastNs.value_or(span.endNs()), span.endNs());
    }
    if (!firstNs) {
        throw InputError("none of its ops and kernels has a start and a duration");
    }
    std::erase_if(trace.spans, [&](const TraceSpan& span) {
        return span.category == TraceCategory::Python &&
               (!span.isTimed || span.endNs() < *firstNs || span.startNs > *lastNs);
    });
    for (TraceSpan& span : trace.spans) {
        if (span.isTimed) {
            const std::int64_t startNs = std::max(span.startNs, *firstNs);
            span.durationNs = std::min(span.endNs(), *lastNs) - startNs;
            span.startNs = startNs - *firstNs;
        }
    }
    return {*firstNs, *lastNs - *firstNs};
}

} // namespace opscope
