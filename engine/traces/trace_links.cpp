#include "engine/traces/trace_links.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <unordered_map>

namespace opscope {
namespace {

/// Follows which spans are open on a thread. Times are rounded and come from two clocks, so a span may well end a
/// little after the one that it is part of.
class OpenSpans {
public:
    OpenSpans(const std::vector<TraceSpan>& spans, std::vector<OwnTime>& ownTimes)
        : m_spans(spans), m_ownTimes(ownTimes) {}

    /// Gives the owner of the span.
    SpanIndex open(SpanIndex index) {
        const TraceSpan& span = m_spans[index];
        if (!m_open.empty() && innermost().track != span.track) {
            closeAll();
        }
        while (!m_open.empty() && innermost().endNs() <= span.startNs && innermost().endNs() < span.endNs()) {
            close();
        }
        advanceTo(span.startNs);
        const SpanIndex owner = span.category == TraceCategory::ApiCall ? ownerOf(span) : index;
        m_open.push_back(index);
        return owner;
    }

    void closeAll() {
        while (!m_open.empty()) {
            close();
        }
        m_nowNs = 0;
    }

private:
    const TraceSpan& innermost() const { return m_spans[m_open.back()]; }

    void advanceTo(std::int64_t ns) {
        if (ns > m_nowNs && !m_open.empty()) {
            m_ownTimes.push_back({m_nowNs, ns, m_open.back()});
        }
        m_nowNs = std::max(m_nowNs, ns);
    }

    void close() {
        advanceTo(innermost().endNs());
        m_open.pop_back();
    }

    SpanIndex innermostUntil(TraceCategory category, std::int64_t ns) const {
        for (const SpanIndex index : std::views::reverse(m_open)) {
            if (m_spans[index].category == category && m_spans[index].endNs() >= ns) {
                return index;
            }
        }
        return kNoSpan;
    }

    SpanIndex ownerOf(const TraceSpan& call) const {
        for (const TraceCategory category : {TraceCategory::HostOp, TraceCategory::Annotation}) {
            for (const std::int64_t untilNs : {call.endNs(), call.startNs + 1}) {
                if (const SpanIndex owner = innermostUntil(category, untilNs); owner != kNoSpan) {
                    return owner;
                }
            }
        }
        return kNoSpan;
    }

    const std::vector<TraceSpan>& m_spans;
    std::vector<OwnTime>& m_ownTimes;
    std::vector<SpanIndex> m_open;
    std::int64_t m_nowNs = 0;
};

void linkDeviceWork(const std::vector<TraceSpan>& spans, TraceLinks& links) {
    // Where a call of the runtime and one of the driver share an id, the outer comes first and stays.
    std::unordered_map<std::int64_t, SpanIndex> calls;
    for (SpanIndex index = 0; index < spans.size(); ++index) {
        if (spans[index].category == TraceCategory::ApiCall && spans[index].correlation != TraceSpan::kNoCorrelation) {
            calls.try_emplace(spans[index].correlation, index);
        }
    }
    for (SpanIndex index = 0; index < spans.size(); ++index) {
        const TraceSpan& span = spans[index];
        if (!isDeviceWork(span.category)) {
            continue;
        }
        if (const auto call = calls.find(span.correlation); call != calls.end()) {
            links.cause[index] = call->second;
            links.owner[index] = links.owner[call->second];
        }
        if (span.isTimed) {
            links.ownTimes.push_back({span.startNs, span.endNs(), index});
        }
    }
}

} // namespace

TraceLinks linkSpans(Trace& trace) {
    std::vector<TraceSpan>& spans = trace.spans;
    std::ranges::stable_sort(spans, {}, [](const TraceSpan& span) {
        return std::tuple(span.track, span.startNs, -span.durationNs, span.category);
    });
    TraceLinks links{.cause = std::vector(spans.size(), kNoSpan), .owner = std::vector(spans.size(), kNoSpan)};
    OpenSpans open(spans, links.ownTimes);
    for (SpanIndex index = 0; index < spans.size(); ++index) {
        const TraceSpan& span = spans[index];
        if (isDeviceWork(span.category) || span.category == TraceCategory::Python) {
            continue;
        }
        if (span.isTimed) {
            links.owner[index] = open.open(index);
        } else if (span.category != TraceCategory::ApiCall) {
            links.owner[index] = index;
        }
    }
    open.closeAll();
    linkDeviceWork(spans, links);
    return links;
}

} // namespace opscope
