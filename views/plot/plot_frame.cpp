#include "views/plot/plot_frame.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr double kTickHeight = 14;
constexpr double kTickGap = 8;

void paintTicksAlong(QPainter& painter, const PlotFrame& frame) {
    const QFont font = textFont(11);
    const QFontMetricsF metrics(font);
    const QRectF room = frame.area.marginsAdded(PlotFrame::kMargins);
    double taken = room.left() - kTickGap;
    for (const auto& [value, label] : frame.x.ticks) {
        const QString text = toQt(label);
        QRectF box(0, frame.area.bottom() + 4, std::min(metrics.horizontalAdvance(text) + 2, frame.area.width() / 2),
                   kTickHeight);
        box.moveLeft(std::min(frame.pixel(value, frame.y.low).x() - (box.width() / 2), room.right() - box.width()));
        if (box.left() >= taken + kTickGap) {
            drawLine(painter, box, text, font, colours().muted, Qt::AlignHCenter);
            taken = box.right();
        }
    }
}

} // namespace

double PlotFrame::pixelY(double value) const {
    return area.bottom() - (y.fractionOf(y.place(value)) * area.height());
}

QPointF PlotFrame::pixel(double atX, double value) const {
    return {area.left() + (x.fractionOf(atX) * area.width()), pixelY(value)};
}

void PlotFrame::paintAxes(QPainter& painter, const QString& title) const {
    drawLine(painter, QRectF(area.left(), area.top() - kMargins.top(), area.width(), kMargins.top() - 4), title,
             textFont(12, QFont::DemiBold), colours().text);
    double taken = area.bottom() + kTickHeight;
    for (const auto& [value, label] : y.ticks) {
        const double level = qRound(pixelY(value));
        painter.fillRect(QRectF(area.left(), level, area.width(), 1), colours().faint);
        if (level <= taken - kTickHeight + 2) {
            drawLine(painter,
                     QRectF(area.left() - kMargins.left(), level - (kTickHeight / 2), kMargins.left() - 6, kTickHeight),
                     toQt(label), textFont(11), colours().muted, Qt::AlignRight);
            taken = level;
        }
    }
    paintTicksAlong(painter, *this);
}

void PlotFrame::paintInterval(QPainter& painter, double pixelX, const Estimate& estimate, const QColor& colour,
                              double capWidth) const {
    painter.setPen(QPen(colour, 1));
    painter.drawLine(QLineF(pixelX, pixelY(estimate.low), pixelX, pixelY(estimate.high)));
    for (const double end : {estimate.low, estimate.high}) {
        if (capWidth > 0 && y.place(end) == end) {
            painter.drawLine(QLineF(pixelX - (capWidth / 2), pixelY(end), pixelX + (capWidth / 2), pixelY(end)));
        }
    }
}

void paintRing(QPainter& painter, QPointF centre) {
    painter.setPen(QPen(colours().text, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(centre, 7.5, 7.5);
}

} // namespace opscope::views
