#include "views/breakdown/panel_heading.h"

#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {

void paintPanelHeading(QPainter& painter, int width, const QString& title, const QString& caption) {
    drawLine(painter, QRectF(4, 2, width - 8, 17), title, textFont(12, QFont::DemiBold), colours().text);
    drawLine(painter, QRectF(4, 18, width - 8, 16), caption, textFont(11), colours().muted);
}

void paintPanelTick(QPainter& painter, const QRectF& frame, double x, const QString& label, int width) {
    painter.fillRect(QRectF(std::round(x), frame.top(), 1, frame.height() + 3), colours().faint);
    const double room = QFontMetricsF(textFont(10)).horizontalAdvance(label) + 2;
    drawLine(painter, QRectF(std::min(x - (room / 2), width - room), frame.bottom() + 3, room, kPanelAxisHeight - 4),
             label, textFont(10), colours().muted);
}

} // namespace opscope::views
