#pragma once

#include "views/plot/axis_scale.h"

#include <QRectF>

class QColor;
class QPainter;
class QString;

namespace opscope::views {

/// The axes of a plot that paints itself, in the look of the scaling plots.
struct PlotFrame {
    /// Round the area, for the title and the ticks.
    static constexpr QMarginsF kMargins{56, 26, 10, 22};

    QRectF area;
    AxisScale x;
    AxisScale y;

    /// A value beyond the scale stops at its edge.
    double pixelY(double value) const;
    QPointF pixel(double atX, double value) const;

    /// A tick that would touch the one before is left out.
    void paintAxes(QPainter& painter, const QString& title) const;
    /// An end that lies beyond the scale gets no cap, so that nothing suggests that the interval ends there.
    void paintInterval(QPainter& painter, double pixelX, const Estimate& estimate, const QColor& colour,
                       double capWidth = 5) const;
};

/// Marks the selected point.
void paintRing(QPainter& painter, QPointF centre);

} // namespace opscope::views
