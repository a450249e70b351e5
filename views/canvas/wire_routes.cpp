#include "views/canvas/wire_routes.h"

#include <QPolygonF>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

/// The width in which a wire changes lane. It fits in the gap between two columns.
constexpr double kBendWidth = 36;
constexpr double kClearance = 9;

QPainterPath alongLane(QPointF from, QPointF to, double y) {
    QPainterPath path = wirePath(from, {from.x() + kBendWidth, y});
    path.connectPath(wirePath({to.x() - kBendWidth, y}, to));
    return path;
}

std::vector<QRectF> boxesHit(const QPainterPath& path, const std::vector<QRectF>& boxes) {
    std::vector<QRectF> hit;
    const QPolygonF line = path.toSubpathPolygons().value(0);
    std::ranges::copy_if(boxes, std::back_inserter(hit), [&](const QRectF& box) {
        return std::ranges::adjacent_find(line, [&](QPointF start, QPointF end) {
                   return box.intersects(QRectF(start, end).normalized().adjusted(-1, -1, 1, 1));
               }) != line.end();
    });
    return hit;
}

} // namespace

QPainterPath wirePath(QPointF from, QPointF to) {
    const double across = to.x() - from.x();
    const double reach = across >= 0 ? std::max(across * 0.6, 12.0) : std::min(30 - (across / 2), 120.0);
    QPainterPath path(from);
    path.cubicTo(from + QPointF(reach, 0), to - QPointF(reach, 0), to);
    return path;
}

QPainterPath routeWire(QPointF from, QPointF to, const std::vector<QRectF>& boxes) {
    QPainterPath best = wirePath(from, to);
    if (to.x() - from.x() < 2 * kBendWidth) {
        return best;
    }
    std::vector<QRectF> obstacles;
    std::ranges::copy_if(boxes, std::back_inserter(obstacles), [&](const QRectF& box) {
        return box.right() > from.x() && box.left() < to.x() && !box.contains(from) && !box.contains(to);
    });
    const std::vector<QRectF> inTheWay = boxesHit(best, obstacles);
    QRectF blocked;
    for (const QRectF& box : inTheWay) {
        blocked |= box;
    }
    std::size_t fewest = inTheWay.size();
    for (const double y : {to.y(), from.y(), blocked.top() - kClearance, blocked.bottom() + kClearance}) {
        if (fewest == 0) {
            break;
        }
        const QPainterPath candidate = alongLane(from, to, y);
        if (const std::size_t hits = boxesHit(candidate, obstacles).size(); hits < fewest) {
            fewest = hits;
            best = candidate;
        }
    }
    return best;
}

} // namespace opscope::views
