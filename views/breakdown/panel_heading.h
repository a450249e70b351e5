#pragma once

class QPainter;
class QRectF;
class QString;

// What the panels of the breakdown have in common.

namespace opscope::views {

inline constexpr int kPanelHeadingHeight = 38;
inline constexpr int kPanelAxisHeight = 18;

void paintPanelHeading(QPainter& painter, int width, const QString& title, const QString& caption);
/// A grid line through the frame, with its label below and inside the panel's width.
void paintPanelTick(QPainter& painter, const QRectF& frame, double x, const QString& label, int width);

} // namespace opscope::views
