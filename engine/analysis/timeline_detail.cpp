#include "engine/analysis/timeline_detail.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr std::size_t kSpansBetweenSums = 32;
/// A tile with more spans than columns is drawn as shares. To decide column by column would make a steady loop ragged.
constexpr std::size_t kTileColumns = 16;
/// Even in such a tile, a span this wide is drawn as itself.
constexpr double kWideColumns = 3;

void addSpan(RowDetail& detail, std::size_t index) {
    if (detail.spans.empty() || detail.spans.back() < index) {
        detail.spans.push_back(index);
    }
}

} // namespace

TimelineDetail::TimelineDetail(const TimelineLayout& layout, std::vector<std::size_t> groupOfOp)
    : m_layout(layout), m_groupOfOp(std::move(groupOfOp)) {
    for (const std::size_t group : m_groupOfOp) {
        m_groups = std::max(m_groups, group + 1);
    }
    for (const TimelineLayout::Row& row : layout.rows()) {
        std::vector<double> running(m_groups);
        std::vector<double>& sums = m_sums.emplace_back(running);
        for (std::size_t count = 0; const TimelineSpan& span : row.spans) {
            running[m_groupOfOp[span.op]] += static_cast<double>(span.durationNs);
            if (++count % kSpansBetweenSums == 0) {
                sums.insert(sums.end(), running.begin(), running.end());
            }
        }
    }
}

void TimelineDetail::sumUntil(std::size_t row, std::size_t next, double ns, std::vector<double>& sums) const {
    const std::vector<TimelineSpan>& spans = m_layout.rows()[row].spans;
    const std::size_t stored = next / kSpansBetweenSums;
    std::copy_n(&m_sums[row][stored * m_groups], m_groups, sums.begin());
    for (std::size_t index = stored * kSpansBetweenSums; index < next; ++index) {
        sums[m_groupOfOp[spans[index].op]] += static_cast<double>(spans[index].durationNs);
    }
    if (next < spans.size()) {
        sums[m_groupOfOp[spans[next].op]] += std::max(ns - static_cast<double>(spans[next].startNs), 0.0);
    }
}

void TimelineDetail::addCrowd(std::size_t row, double first, double columnNs, double originNs,
                              RowDetail& detail) const {
    const TimelineLayout::Row& line = m_layout.rows()[row];
    std::vector<double> before(m_groups);
    std::vector<double> after(m_groups);
    for (std::size_t edge = 0; edge <= kTileColumns; ++edge) {
        const double ns = (first + static_cast<double>(edge)) * columnNs;
        const std::size_t next = line.firstAfter(ns);
        sumUntil(row, next, ns, after);
        for (std::size_t group = 0; edge > 0 && group < m_groups; ++group) {
            if (after[group] > before[group]) {
                detail.shares.push_back({(((ns - originNs) / columnNs) - 1) * kColumnPixels, group,
                                         (after[group] - before[group]) / columnNs});
            }
        }
        std::swap(before, after);
        if (next < line.spans.size() && static_cast<double>(line.spans[next].startNs) <= ns &&
            static_cast<double>(line.spans[next].durationNs) >= kWideColumns * columnNs) {
            addSpan(detail, next);
        }
    }
}

RowDetail TimelineDetail::of(std::size_t row, TimeRange range, double pixels) const {
    const TimelineLayout::Row& line = m_layout.rows()[row];
    const double columnNs = range.lengthNs / pixels * kColumnPixels;
    const double tileNs = columnNs * kTileColumns;
    // Tiles count from time 0 and not from the edge of the view, so that nothing flickers in a pan.
    const double firstTile = std::floor(range.startNs / tileNs);
    const auto tiles = static_cast<std::int64_t>(std::ceil(range.endNs() / tileNs) - firstTile);
    RowDetail detail;
    // A span without duration at the very start ends there, too.
    std::size_t first = line.firstAfter((firstTile * tileNs) - 1);
    for (std::int64_t number = 0; number < tiles; ++number) {
        const double tile = firstTile + static_cast<double>(number);
        const double endNs = (tile + 1) * tileNs;
        const std::size_t next = line.firstAfter(endNs);
        if (next - first > kTileColumns) {
            addCrowd(row, tile * kTileColumns, columnNs, range.startNs, detail);
        } else {
            const bool hasOpenSpan = next < line.spans.size() && static_cast<double>(line.spans[next].startNs) < endNs;
            for (std::size_t index = first; index < next + (hasOpenSpan ? 1 : 0); ++index) {
                addSpan(detail, index);
            }
        }
        first = next;
    }
    return detail;
}

} // namespace opscope
