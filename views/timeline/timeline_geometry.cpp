#include "views/timeline/timeline_geometry.h"

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kNamesWidth = 132;
constexpr double kRulerHeight = 22;
constexpr double kFooterGap = 3;
constexpr double kFooterLineHeight = 16;
constexpr double kLanePadding = 4;
constexpr double kLeastRowPitch = 17;
constexpr double kEasyRowPitch = 36;
constexpr double kMostRowPitch = 64;

double footerHeight(const TimelineLayout& layout) {
    const bool hasGaps = layout.record().droppedSpans > 0 || !layout.record().shortfall.empty();
    return kFooterGap + (kFooterLineHeight * (hasGaps ? 3 : 2));
}

double paddingOf(std::size_t lanes) {
    return 2 * kLanePadding * static_cast<double>(lanes);
}

} // namespace

TimelineGeometry::TimelineGeometry(const TimelineLayout& layout, QSizeF size, TimeRange range, double scroll)
    : m_layout(layout), m_range(range), m_scroll(scroll),
      m_spans(kNamesWidth, kRulerHeight, std::max(size.width() - kNamesWidth - kSideMargin, 1.0),
              std::max(size.height() - kRulerHeight - footerHeight(layout), 1.0)) {
    const double room = m_spans.height() - paddingOf(layout.record().lanes.size());
    const auto rows = static_cast<double>(std::max<std::size_t>(layout.rows().size(), 1));
    m_rowPitch = std::clamp(std::floor(room / rows), kLeastRowPitch, kMostRowPitch);
}

double TimelineGeometry::comfortableHeight(const TimelineLayout& layout) {
    constexpr std::size_t kManyRows = 24;
    const double pitch = layout.rows().size() > kManyRows ? kLeastRowPitch : kEasyRowPitch;
    return kRulerHeight + (pitch * static_cast<double>(layout.rows().size())) +
           paddingOf(layout.record().lanes.size()) + footerHeight(layout);
}

QRectF TimelineGeometry::footerLine(int line) const {
    return {kSideMargin, m_spans.bottom() + kFooterGap + (line * kFooterLineHeight), m_spans.right() - kSideMargin,
            kFooterLineHeight};
}

double TimelineGeometry::lanesHeight() const {
    return (m_rowPitch * static_cast<double>(m_layout.rows().size())) + paddingOf(m_layout.record().lanes.size());
}

QRectF TimelineGeometry::lane(std::size_t lane) const {
    const TimelineLayout::RowRange rows = m_layout.rowsOf(lane);
    return {kSideMargin, row(rows.first).top() - kLanePadding, m_spans.right() - kSideMargin,
            (m_rowPitch * static_cast<double>(rows.count)) + paddingOf(1)};
}

QRectF TimelineGeometry::row(std::size_t row) const {
    const double top = (m_rowPitch * static_cast<double>(row)) + paddingOf(m_layout.rows()[row].lane) + kLanePadding;
    return {m_spans.left(), m_spans.top() + top - m_scroll, m_spans.width(), m_rowPitch - 1};
}

QRectF TimelineGeometry::span(SpanRef ref) const {
    constexpr double kOverhang = 8;
    const auto clamped = [this](std::int64_t ns) {
        return std::clamp(xOf(static_cast<double>(ns)), m_spans.left() - kOverhang, m_spans.right() + kOverhang);
    };
    const QRectF strip = row(ref.row);
    const double left = clamped(m_layout.span(ref).startNs);
    return {left, strip.top(), std::max(clamped(m_layout.span(ref).endNs()) - left, 1.0), strip.height()};
}

std::optional<std::size_t> TimelineGeometry::rowAt(double y) const {
    for (std::size_t index = 0; index < m_layout.rows().size(); ++index) {
        if (const double top = row(index).top(); y >= top && y < top + m_rowPitch) {
            return index;
        }
    }
    return std::nullopt;
}

} // namespace opscope::views
