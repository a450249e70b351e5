#pragma once

#include "engine/analysis/timeline_layout.h"

namespace opscope {

/// What there is to draw of one row at one zoom.
struct RowDetail {
    /// The part of one column of pixels that the spans of one group fill.
    struct Share {
        /// The column's left edge, in pixels from the start of the range.
        double x = 0;
        std::size_t group = 0;
        /// Above 0. Those of a column are adjacent, and add up to 1 at most.
        double share = 0;
    };

    /// Where spans are too many to tell apart.
    std::vector<Share> shares;
    /// The indices of the others, by rising start. They go on top.
    std::vector<std::size_t> spans;
};

/// Gives each row at a level of detail that suits the zoom, at a cost that follows the pixels and not the spans. The
/// shares are exact, so the gaps between kernels show at every zoom.
class TimelineDetail {
public:
    static constexpr double kColumnPixels = 2;

    /// Spans are summed by group: one for each colour. The layout has to outlive this.
    TimelineDetail(const TimelineLayout& layout, std::vector<std::size_t> groupOfOp);

    RowDetail of(std::size_t row, TimeRange range, double pixels) const;

private:
    /// Fills in how long each group has run in the row up to that moment. `next` is Row::firstAfter of it.
    void sumUntil(std::size_t row, std::size_t next, double ns, std::vector<double>& sums) const;
    /// Adds the columns of a stretch that starts at the column `first`, counted from time 0.
    void addCrowd(std::size_t row, double first, double columnNs, double originNs, RowDetail& detail) const;

    const TimelineLayout& m_layout;
    std::vector<std::size_t> m_groupOfOp;
    std::size_t m_groups = 1;
    /// By row: before every so many spans, each group's sum of durations.
    std::vector<std::vector<double>> m_sums;
};

} // namespace opscope
