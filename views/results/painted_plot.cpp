#include "views/results/painted_plot.h"

#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace opscope::views {

PaintedPlot::PaintedPlot(const QString& name, const QString& purpose) {
    setObjectName(name);
    setAccessibleName(purpose);
    setFocusPolicy(Qt::StrongFocus);
}

bool PaintedPlot::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
        return true;
    }
    return QWidget::event(event);
}

void PaintedPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paint(painter);
    paintFocusRing(painter, *this);
}

void paintFocusRing(QPainter& painter, const QWidget& widget) {
    if (widget.hasFocus() && widget.window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(withAlpha(colours().accent, 0x90), 1));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(QRectF(widget.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    }
}

QString timeTickText(double ns, double stepNs, double largestNs) {
    return toQt(timeAtTick(ns, stepNs, largestNs));
}

} // namespace opscope::views
