#include "engine/analysis/timeline_layout.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace opscope {

std::size_t TimelineLayout::Row::firstAfter(double ns) const {
    const auto hasEnded = [ns](const TimelineSpan& span) { return static_cast<double>(span.endNs()) <= ns; };
    return static_cast<std::size_t>(std::ranges::partition_point(spans, hasEnded) - spans.begin());
}

TimelineLayout::TimelineLayout(TimelineRecord record) : m_record(std::move(record)), m_spansOfOp(m_record.ops.size()) {
    for (std::size_t lane = 0; lane < m_record.lanes.size(); ++lane) {
        addLane(lane);
    }
    std::int64_t firstNs = 0;
    std::int64_t lastNs = std::max<std::int64_t>(m_record.wallNs, 1);
    for (const Row& row : m_rows) {
        if (!row.spans.empty()) {
            firstNs = std::min(firstNs, row.spans.front().startNs);
            lastNs = std::max(lastNs, row.spans.back().endNs());
        }
    }
    m_whole = {static_cast<double>(firstNs), static_cast<double>(lastNs - firstNs)};
    addArrows();
}

/// Outer spans come first, and each takes the first row that is free. For spans that nest, that is their depth.
void TimelineLayout::addLane(std::size_t lane) {
    std::vector<TimelineSpan> spans = std::exchange(m_record.lanes[lane].spans, {});
    const auto order = [](const TimelineSpan& span) { return std::pair(span.startNs, -span.durationNs); };
    if (!std::ranges::is_sorted(spans, {}, order)) {
        std::ranges::stable_sort(spans, {}, order);
    }
    const std::size_t first = m_rows.size();
    m_rows.push_back({lane});
    for (const TimelineSpan& span : spans) {
        std::size_t row = first;
        while (row < m_rows.size() && !m_rows[row].spans.empty() && m_rows[row].spans.back().endNs() > span.startNs) {
            ++row;
        }
        (row < m_rows.size() ? m_rows[row] : m_rows.emplace_back(Row{lane})).spans.push_back(span);
        ++m_spansOfOp.at(span.op);
    }
    m_spanCount += std::ssize(spans);
    m_rowsOfLane.push_back({first, m_rows.size() - first});
}

void TimelineLayout::addArrows() {
    std::vector<SpanRef> ends;
    for (std::size_t row = 0; row < m_rows.size(); ++row) {
        for (std::size_t index = 0; index < m_rows[row].spans.size(); ++index) {
            if (m_rows[row].spans[index].flow != 0) {
                ends.push_back({row, index});
            }
        }
    }
    // Two clocks may disagree, so the cause is told by its lane, and only then by its time.
    std::ranges::stable_sort(ends, {}, [this](SpanRef ref) {
        return std::tuple(span(ref).flow, laneOf(ref).kind != LaneKind::Thread, span(ref).startNs);
    });
    for (std::size_t cause = 0, next = 1; next < ends.size(); ++next) {
        if (span(ends[next]).flow == span(ends[cause]).flow) {
            m_byCause.push_back({ends[cause], ends[next]});
        } else {
            cause = next;
        }
    }
    m_byEffect = m_byCause;
    std::ranges::stable_sort(m_byCause, {}, [this](const Arrow& arrow) { return span(arrow.from).startNs; });
    std::ranges::stable_sort(m_byEffect, {}, [this](const Arrow& arrow) { return span(arrow.to).startNs; });
}

TimeRange TimelineLayout::recorded() const {
    // A little of what follows shows that the lanes go on.
    constexpr double kMargin = 1.1;
    double lengthNs = 0;
    for (const TimelineLane& lane : m_record.lanes) {
        if (lane.cutAtNs) {
            lengthNs = std::max(lengthNs, kMargin * (static_cast<double>(*lane.cutAtNs) - m_whole.startNs));
        }
    }
    return lengthNs > 0 ? TimeRange{m_whole.startNs, std::min(lengthNs, m_whole.lengthNs)} : m_whole;
}

std::optional<SpanRef> TimelineLayout::nearest(std::size_t row, double ns, double reachNs) const {
    const std::vector<TimelineSpan>& spans = m_rows[row].spans;
    const std::size_t after = m_rows[row].firstAfter(ns);
    std::optional<SpanRef> found;
    if (after > 0 && ns - static_cast<double>(spans[after - 1].endNs()) <= reachNs) {
        found = {row, after - 1};
        reachNs = ns - static_cast<double>(spans[after - 1].endNs());
    }
    if (after < spans.size() && static_cast<double>(spans[after].startNs) - ns <= reachNs) {
        found = {row, after};
    }
    return found;
}

std::span<const Arrow> TimelineLayout::arrowsBetween(SpanRef Arrow::* end, double firstNs, double lastNs) const {
    const std::vector<Arrow>& arrows = end == &Arrow::from ? m_byCause : m_byEffect;
    const auto startOf = [&](const Arrow& arrow) { return static_cast<double>(span(arrow.*end).startNs); };
    return {std::ranges::lower_bound(arrows, firstNs, {}, startOf),
            std::ranges::upper_bound(arrows, lastNs, {}, startOf)};
}

std::optional<std::vector<Arrow>> TimelineLayout::arrowsIn(TimeRange range, std::size_t most) const {
    const std::span<const Arrow> leaving = arrowsBetween(&Arrow::from, range.startNs, range.endNs());
    const std::span<const Arrow> arriving = arrowsBetween(&Arrow::to, range.startNs, range.endNs());
    if (std::max(leaving.size(), arriving.size()) > most) {
        return std::nullopt;
    }
    std::vector<Arrow> arrows(leaving.begin(), leaving.end());
    std::ranges::copy_if(arriving, std::back_inserter(arrows), [&](const Arrow& arrow) {
        const auto causeNs = static_cast<double>(span(arrow.from).startNs);
        return causeNs < range.startNs || causeNs > range.endNs();
    });
    return arrows;
}

std::vector<Arrow> TimelineLayout::arrowsOf(SpanRef ref) const {
    const auto ns = static_cast<double>(span(ref).startNs);
    std::vector<Arrow> arrows;
    for (const auto end : {&Arrow::from, &Arrow::to}) {
        std::ranges::copy_if(arrowsBetween(end, ns, ns), std::back_inserter(arrows),
                             [&](const Arrow& arrow) { return arrow.*end == ref; });
    }
    return arrows;
}

} // namespace opscope
