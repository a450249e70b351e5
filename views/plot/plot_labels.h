#pragma once

#include <QColor>
#include <QFont>
#include <QPolygonF>
#include <QString>

#include <vector>

class QPainter;

// Text on a plot, placed in pixels so that nothing overlaps at any size.

namespace opscope::views {

struct PlotLabel {
    QPointF anchor;
    QString text;
    QColor colour;
    bool hasMarker = true;
};

QFont plotLabelFont();

/// Where each label goes: near its anchor, inside the frame, clear of the others and, if it can be, of the curves.
/// A label for which there is no room gets a null rectangle.
std::vector<QRectF> placeCallouts(const std::vector<PlotLabel>& labels, const QRectF& frame,
                                  const std::vector<QPolygonF>& curves);
/// Draws the markers, and the text of the labels that have some.
void paintCallouts(QPainter& painter, const std::vector<PlotLabel>& labels, const std::vector<QRectF>& places);

/// Where the curves' names go in a column beside the plot: each as level with its anchor as the others allow. If they
/// are too many, the last get null rectangles.
std::vector<QRectF> placeCurveNames(const std::vector<PlotLabel>& labels, const QRectF& column);

} // namespace opscope::views
