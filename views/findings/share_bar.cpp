#include "views/findings/share_bar.h"

#include "views/theme/colours.h"

#include <QPainter>

#include <algorithm>

namespace opscope::views {

void paintShareBar(QPainter& painter, QRectF track, double share, const QColor& colour) {
    constexpr double kRadius = 3;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(colours().muted, 0x22));
    painter.drawRoundedRect(track, kRadius, kRadius);
    if (share > 0) {
        track.setWidth(std::max(std::min(share, 1.0) * track.width(), kRadius));
        painter.setBrush(colour);
        painter.drawRoundedRect(track, kRadius, kRadius);
    }
}

ShareBar::ShareBar(double share, std::function<QColor()> colour, int height)
    : m_share(share), m_colour(std::move(colour)) {
    setFixedHeight(height);
}

void ShareBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintShareBar(painter, rect(), m_share, m_colour());
}

} // namespace opscope::views
