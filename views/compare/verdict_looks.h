#pragma once

#include <QColor>
#include <QString>

#include <cstdint>

class QPainter;
class QPointF;

namespace opscope {
enum class Verdict : std::uint8_t;
}

namespace opscope::views {

/// Red and blue, which colour-blind readers can tell apart.
QColor verdictColour(Verdict verdict);
/// With its mark: "▲ slower".
QString verdictText(Verdict verdict);
void paintVerdictMark(QPainter& painter, QPointF centre, Verdict verdict, const QColor& colour);
/// That of slower or faster, but muted for a change that is a tiny part of the call.
/// Where the verdict `isSame`, the changes are noise or cancel out, and none is coloured.
QColor changeColour(double changeNs, double callNs, bool isSame);

} // namespace opscope::views
