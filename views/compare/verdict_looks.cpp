#include "views/compare/verdict_looks.h"

#include "engine/compare/comparison.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QPainter>

#include <cmath>

namespace opscope::views {
namespace {

constexpr double kLeastColouredShare = 0.02;

struct VerdictLook {
    const char* sign;
    QColor colour;
    /// Empty for a dot.
    QPolygonF shape;
};

VerdictLook lookOf(Verdict verdict) {
    switch (verdict) {
    case Verdict::Slower:
        return {"▲", colours().danger, QPolygonF({{0, -6}, {5.5, 4}, {-5.5, 4}})};
    case Verdict::Faster:
        return {"▼", colours().accent, QPolygonF({{0, 6}, {5.5, -4}, {-5.5, -4}})};
    case Verdict::Same:
        return {"●", colours().muted, {}};
    default:
        return {"◇", colours().warning, QPolygonF({{0, -4.5}, {4.5, 0}, {0, 4.5}, {-4.5, 0}})};
    }
}

} // namespace

QColor verdictColour(Verdict verdict) {
    return lookOf(verdict).colour;
}

QString verdictText(Verdict verdict) {
    return toQt(lookOf(verdict).sign) + ' ' + toQt(verdictName(verdict));
}

void paintVerdictMark(QPainter& painter, QPointF centre, Verdict verdict, const QColor& colour) {
    const bool isHollow = verdict == Verdict::Inconclusive;
    painter.setPen(isHollow ? QPen(colour, 1.5) : QPen(colours().paper, 1));
    painter.setBrush(isHollow ? colours().paper : colour);
    if (const QPolygonF shape = lookOf(verdict).shape; shape.isEmpty()) {
        painter.drawEllipse(centre, 3.5, 3.5);
    } else {
        painter.drawPolygon(shape.translated(centre));
    }
}

QColor changeColour(double changeNs, double callNs, bool isSame) {
    if (isSame || std::abs(changeNs) <= kLeastColouredShare * callNs) {
        return colours().muted;
    }
    return verdictColour(changeNs > 0 ? Verdict::Slower : Verdict::Faster);
}

} // namespace opscope::views
