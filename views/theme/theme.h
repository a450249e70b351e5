#pragma once

#include "views/theme/colours.h"

#include <QFont>
#include <QString>

#include <string_view>

class QLabel;
class QPainter;
class QPushButton;
class QRectF;
class QWidget;

namespace opscope::views {

QFont textFont(int pixelSize, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixelSize);

/// Call it once, before any widget is made.
void applyTheme();
/// Restyles the application. Widgets hear of it as a change of palette.
void applyScheme(Scheme scheme);
/// As the desktop had it when the program started.
Scheme desktopScheme();

QString toQt(std::string_view text);
/// A tooltip that shows the text as it is, wrapped, even if it looks like HTML.
QString plainToolTip(const QString& text);
/// "16%", or "<1%".
QString percentText(double share);
/// A label that never reads its text as HTML. The style sheet knows the roles.
QLabel* plainLabel(const QString& text, const char* role = "");
/// Changes the role of a widget that may be on screen already.
void setRole(QWidget& widget, const char* role);
/// A button without a frame. A click leaves the focus where it is.
QPushButton* quietButton(const QString& name, const QString& text, const QString& toolTip);

/// Draws one line, centred in height and cut short with an ellipsis, and returns its width.
double drawLine(QPainter& painter, const QRectF& area, const QString& text, const QFont& font, const QColor& colour,
                Qt::Alignment side = Qt::AlignLeft);

} // namespace opscope::views
