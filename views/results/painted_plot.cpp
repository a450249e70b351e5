#include "views/results/painted_plot.h"

#include "views/theme/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <array>
#include <cmath>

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

double roundStep(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

QString timeTickText(double ns, double stepNs, double largestNs) {
    constexpr std::array kUnits{" ns", " µs", " ms", " s"};
    const int unit = std::clamp(static_cast<int>(std::log10(std::max(largestNs, 1.0)) / 3), 0, 3);
    const double scale = std::pow(1000, unit);
    const int decimals = std::max(0, static_cast<int>(std::ceil(std::log10(scale / stepNs) - 1e-9)));
    return QString::number(ns / scale, 'f', decimals) + QString::fromUtf8(kUnits.at(static_cast<std::size_t>(unit)));
}

} // namespace opscope::views
