#pragma once

#include "engine/store/timeline_record.h"

#include <compare>
#include <span>

namespace opscope {

struct TimeRange {
    double startNs = 0;
    double lengthNs = 1;

    double endNs() const { return startNs + lengthNs; }
};

/// Where a span lies in a TimelineLayout.
struct SpanRef {
    std::size_t row = 0;
    std::size_t index = 0;

    auto operator<=>(const SpanRef&) const = default;
};

/// From a span of a thread to the work that it queued on a device.
struct Arrow {
    SpanRef from;
    SpanRef to;
};

/// A timeline arranged for drawing and pointing. Each lane has as many rows as its spans nest deep. Those of a row do
/// not overlap, so every question about a moment is a binary search.
class TimelineLayout {
public:
    struct Row {
        std::size_t lane = 0;
        /// By rising start.
        std::vector<TimelineSpan> spans;

        /// The index of the first span that ends after this moment.
        std::size_t firstAfter(double ns) const;
    };

    /// A lane's rows are adjacent, the outermost first. It has at least one.
    struct RowRange {
        std::size_t first = 0;
        std::size_t count = 1;
    };

    explicit TimelineLayout(TimelineRecord record);

    /// The spans of its lanes have moved to the rows.
    const TimelineRecord& record() const { return m_record; }
    const std::vector<Row>& rows() const { return m_rows; }
    RowRange rowsOf(std::size_t lane) const { return m_rowsOfLane[lane]; }
    const TimelineSpan& span(SpanRef ref) const { return m_rows[ref.row].spans[ref.index]; }
    const TimelineOp& opOf(SpanRef ref) const { return m_record.ops[span(ref).op]; }
    const TimelineLane& laneOf(SpanRef ref) const { return m_record.lanes[m_rows[ref.row].lane]; }
    std::int64_t spanCount() const { return m_spanCount; }
    /// By op.
    const std::vector<std::int64_t>& spansOfOp() const { return m_spansOfOp; }

    /// The call, and any span that reaches beyond it.
    TimeRange whole() const { return m_whole; }
    /// The same, or where lanes were cut, as far as the last cut.
    TimeRange recorded() const;

    /// Nothing if no span of the row comes within `reachNs` of the moment.
    std::optional<SpanRef> nearest(std::size_t row, double ns, double reachNs) const;

    /// Those with an end in the range. Nothing if there are more than `most` at either end.
    std::optional<std::vector<Arrow>> arrowsIn(TimeRange range, std::size_t most) const;
    /// Those that start or end at the span.
    std::vector<Arrow> arrowsOf(SpanRef ref) const;

private:
    void addLane(std::size_t lane);
    void addArrows();
    /// The arrows whose given end starts from `firstNs` to `lastNs`.
    std::span<const Arrow> arrowsBetween(SpanRef Arrow::* end, double firstNs, double lastNs) const;

    TimelineRecord m_record;
    std::vector<Row> m_rows;
    std::vector<RowRange> m_rowsOfLane;
    std::vector<std::int64_t> m_spansOfOp;
    std::int64_t m_spanCount = 0;
    TimeRange m_whole;
    /// The same arrows, by the start of one end and of the other.
    std::vector<Arrow> m_byCause;
    std::vector<Arrow> m_byEffect;
};

} // namespace opscope
