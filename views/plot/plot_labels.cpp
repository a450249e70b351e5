#include "views/plot/plot_labels.h"

#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

namespace opscope::views {
namespace {

constexpr double kLineHeight = 15;
constexpr double kTightLineHeight = 11;
constexpr double kNearest = 7;

/// Points a few pixels apart along the curves.
QPolygonF sampled(const std::vector<QPolygonF>& curves) {
    QPolygonF samples;
    for (const QPolygonF& curve : curves) {
        for (qsizetype index = 1; index < curve.size(); ++index) {
            const QLineF segment(curve[index - 1], curve[index]);
            const int steps = 1 + static_cast<int>(std::min(segment.length(), 2000.0) / 4);
            for (int step = 0; step <= steps; ++step) {
                samples.append(segment.pointAt(static_cast<double>(step) / steps));
            }
        }
    }
    return samples;
}

std::vector<QRectF> candidatesRound(QPointF anchor, QSizeF size) {
    std::vector<QRectF> candidates;
    for (const double distance : {kNearest, 20.0, 36.0, 54.0, 76.0}) {
        for (const QPointF side : {QPointF(1, 0), {-1, 0}, {1, -1}, {-1, 1}, {-1, -1}, {1, 1}, {0, -1}, {0, 1}}) {
            QRectF area({}, size);
            area.moveCenter(anchor + QPointF(side.x() * (std::min(distance, 20.0) + (size.width() / 2)),
                                             side.y() * (distance + (size.height() / 2))));
            candidates.push_back(area);
        }
    }
    return candidates;
}

QPointF nearestIn(const QRectF& area, QPointF point) {
    return {std::clamp(point.x(), area.left(), area.right()), std::clamp(point.y(), area.top(), area.bottom())};
}

} // namespace

QFont plotLabelFont() {
    return textFont(11, QFont::DemiBold);
}

std::vector<QRectF> placeCallouts(const std::vector<PlotLabel>& labels, const QRectF& frame,
                                  const std::vector<QPolygonF>& curves) {
    constexpr double kPixelsWorthACoveredSample = 14;
    constexpr double kPixelsWorthACrossedLabel = 100;
    const QPolygonF samples = sampled(curves);
    const QFontMetricsF metrics(plotLabelFont());
    std::vector<QRectF> places;
    for (const PlotLabel& label : labels) {
        QRectF best;
        double leastCost = label.text.isEmpty() ? 0 : std::numeric_limits<double>::max();
        for (const QRectF& area :
             candidatesRound(label.anchor, {metrics.horizontalAdvance(label.text) + 6, kLineHeight})) {
            const QRectF halo = area.adjusted(-3, -2, 3, 2);
            if (!frame.contains(area) ||
                std::ranges::any_of(places, [&](const QRectF& taken) { return taken.intersects(halo); }) ||
                std::ranges::any_of(labels, [&](const PlotLabel& other) { return halo.contains(other.anchor); })) {
                continue;
            }
            const QLineF leader(label.anchor, nearestIn(area, label.anchor));
            const QRectF swept = QRectF(leader.p1(), leader.p2()).normalized().adjusted(0, 0, 1, 1);
            const auto crossed =
                std::ranges::count_if(places, [&](const QRectF& taken) { return taken.intersects(swept); });
            const auto covered = std::ranges::count_if(samples, [&](QPointF point) { return halo.contains(point); });
            const double cost = leader.length() + (static_cast<double>(covered) * kPixelsWorthACoveredSample) +
                                (static_cast<double>(crossed) * kPixelsWorthACrossedLabel);
            if (cost < leastCost) {
                leastCost = cost;
                best = area;
            }
        }
        places.push_back(best);
    }
    return places;
}

void paintCallouts(QPainter& painter, const std::vector<PlotLabel>& labels, const std::vector<QRectF>& places) {
    for (std::size_t index = 0; index < labels.size(); ++index) {
        const PlotLabel& label = labels[index];
        if (const QRectF& area = places[index]; !area.isNull()) {
            painter.setPen(QPen(colours().disabled, 1));
            painter.drawLine(label.anchor, nearestIn(area, label.anchor));
            painter.fillRect(area, withAlpha(colours().paper, 0xd8));
            drawLine(painter, area, label.text, plotLabelFont(), label.colour, Qt::AlignHCenter);
        }
        if (label.hasMarker) {
            painter.setPen(QPen(colours().paper, 1));
            painter.setBrush(colours().text);
            painter.drawPolygon(QPolygonF({{0, -5}, {5, 0}, {0, 5}, {-5, 0}}).translated(label.anchor));
        }
    }
}

std::vector<QRectF> placeCurveNames(const std::vector<PlotLabel>& labels, const QRectF& column) {
    const double pitch =
        std::clamp(std::floor(column.height() / static_cast<double>(std::max<std::size_t>(labels.size(), 1))),
                   kTightLineHeight, kLineHeight);
    const auto room = static_cast<std::size_t>(std::max(column.height() / pitch, 0.0));
    std::vector<std::size_t> order(std::min(labels.size(), room));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return labels[index].anchor.y(); });
    std::vector<QRectF> places(labels.size());
    double top = column.top();
    for (const std::size_t index : order) {
        top = std::max(labels[index].anchor.y() - (pitch / 2), top);
        places[index] = QRectF(column.left(), top, column.width(), pitch);
        top += pitch;
    }
    double bottom = column.bottom();
    for (const std::size_t index : std::views::reverse(order)) {
        places[index].moveBottom(std::min(places[index].bottom(), bottom));
        bottom = places[index].top();
    }
    return places;
}

} // namespace opscope::views
