#pragma once

#include "engine/analysis/timeline_layout.h"

#include <QRectF>

namespace opscope::views {

/// Where the parts of a timeline lie in an area of some size: a ruler, the lanes beside their names, and a footer.
class TimelineGeometry {
public:
    static constexpr double kSideMargin = 16;

    /// `scroll` is how many pixels of the lanes are hidden under the ruler.
    TimelineGeometry(const TimelineLayout& layout, QSizeF size, TimeRange range, double scroll = 0);

    /// The height at which every row is easy to read and none is hidden.
    static double comfortableHeight(const TimelineLayout& layout);

    TimeRange range() const { return m_range; }
    QRectF ruler() const { return {m_spans.left(), 0, m_spans.width(), m_spans.top()}; }
    QRectF spans() const { return m_spans; }
    /// The spans with the lanes' names.
    QRectF lanes() const { return m_spans.adjusted(-m_spans.left(), 0, 0, 0); }
    /// The key is line 0, and the notes follow.
    QRectF footerLine(int line) const;
    /// Of all lanes, in sight or not.
    double lanesHeight() const;

    double xOf(double ns) const { return m_spans.left() + ((ns - m_range.startNs) / nsPerPixel()); }
    double nsAt(double x) const { return m_range.startNs + ((x - m_spans.left()) * nsPerPixel()); }
    double nsPerPixel() const { return m_range.lengthNs / m_spans.width(); }

    /// With its name.
    QRectF lane(std::size_t lane) const;
    QRectF row(std::size_t row) const;
    /// At least a pixel wide, and reaching at most a little beyond the sides.
    QRectF span(SpanRef ref) const;
    std::optional<std::size_t> rowAt(double y) const;

private:
    const TimelineLayout& m_layout;
    TimeRange m_range;
    double m_scroll;
    QRectF m_spans;
    double m_rowPitch;
};

} // namespace opscope::views
