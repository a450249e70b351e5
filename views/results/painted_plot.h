#pragma once

#include "engine/analysis/ticks.h"

#include <QWidget>

namespace opscope::views {

/// A plot that draws itself in one way for the screen and for exports, and explains whatever is pointed at.
class PaintedPlot : public QWidget {
public:
    /// `name` is the object's, and `purpose` is read out by screen readers.
    PaintedPlot(const QString& name, const QString& purpose);

    /// At the widget's present size.
    virtual void paint(QPainter& painter) const = 0;
    /// Plain text, or nothing.
    virtual QString toolTipAt(QPointF position) const = 0;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

/// Outlines a widget that the keyboard has given the focus.
void paintFocusRing(QPainter& painter, const QWidget& widget);

/// A time on a linear axis, with as many digits as tell it from the next tick.
QString timeTickText(double ns, double stepNs, double largestNs);

} // namespace opscope::views
