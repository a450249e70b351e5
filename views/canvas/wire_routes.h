#pragma once

#include <QPainterPath>

#include <vector>

namespace opscope::views {

/// One smooth curve that leaves and arrives level.
QPainterPath wirePath(QPointF from, QPointF to);

/// The same if nothing is in its way, and else a path along a clear lane, where there is one. A box that holds either
/// end is no obstacle.
QPainterPath routeWire(QPointF from, QPointF to, const std::vector<QRectF>& boxes);

} // namespace opscope::views
