#pragma once

#include "views/theme/colours.h"

#include <QFont>
#include <QString>

class QPainter;
class QRectF;

namespace opscope::views {

QFont textFont(int pixelSize, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixelSize);

/// Call it once, before any widget is made.
void applyTheme();
/// Restyles the application. Widgets hear of it as a change of palette.
void applyScheme(Scheme scheme);
/// As the desktop had it when the program started.
Scheme desktopScheme();

/// Draws one line, centred in height and cut short with an ellipsis, and returns its width.
double drawLine(QPainter& painter, const QRectF& area, const QString& text, const QFont& font, const QColor& colour,
                Qt::Alignment side = Qt::AlignLeft);

} // namespace opscope::views
