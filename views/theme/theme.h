#pragma once

#include <QColor>
#include <QFont>
#include <QString>

#include <string_view>

class QApplication;
class QLabel;
class QPainter;
class QRectF;

namespace opscope::views {

constexpr QColor kText(0x1f, 0x27, 0x33);
constexpr QColor kMutedText(0x62, 0x6e, 0x82);
constexpr QColor kBorder(0xd9, 0xde, 0xe7);
constexpr QColor kFaint(0xec, 0xef, 0xf4);
constexpr QColor kPaper(0xff, 0xff, 0xff);
constexpr QColor kAccent(0x00, 0x72, 0xb2);
constexpr QColor kAccentTint(0xe3, 0xef, 0xf8);
constexpr QColor kDanger(0xc0, 0x28, 0x1c);

/// From Okabe and Ito's palette, which stays distinct for colour-blind readers.
QColor strategyColour(std::string_view strategy);

/// Grey for the host and for a list of devices. An accelerator's follows from its name, so it is the same everywhere.
QColor deviceColour(std::string_view device);
/// Of a copy between devices.
constexpr QColor kCopy(0xb0, 0x4a, 0x8f);

QFont textFont(int pixelSize, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixelSize);

void applyTheme(QApplication& application);

QString toQt(std::string_view text);
/// A tooltip that shows the text as it is, wrapped, even if it looks like HTML.
QString plainToolTip(const QString& text);
/// "16%", or "<1%".
QString percentText(double share);
/// A label that never reads its text as HTML. The style sheet knows the roles.
QLabel* plainLabel(const QString& text, const char* role = "");

/// Draws one line, centred in height and cut short with an ellipsis, and returns its width.
double drawLine(QPainter& painter, const QRectF& area, const QString& text, const QFont& font, const QColor& colour,
                Qt::Alignment side = Qt::AlignLeft);

} // namespace opscope::views
