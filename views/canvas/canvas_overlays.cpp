#include "views/canvas/canvas_overlays.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/trace_overview.h"
#include "views/canvas/gestures.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kGridPitch = 24;
constexpr int kMargin = 16;

QString shownPointText(const Session& session, const Point& point) {
    QString text = QObject::tr("showing %1").arg(toQt(pointCaption(session, point)));
    if (point.status != PointStatus::Ok) {
        text += " · " + toQt(statusName(point.status));
    } else if (point.overheadShare) {
        text += QObject::tr(" · %1 overhead").arg(percentText(point.overheadShare->value));
    }
    return text;
}

} // namespace

void paintGrid(QPainter& painter, const QRectF& exposed) {
    painter.fillRect(exposed.adjusted(-2, -2, 2, 2), colours().canvas);
    const double pitch = kGridPitch * std::exp2(std::max(0.0, -std::round(std::log2(painter.worldTransform().m11()))));
    QPolygonF dots;
    for (int column = qFloor(exposed.left() / pitch); column * pitch < exposed.right(); ++column) {
        for (int row = qFloor(exposed.top() / pitch); row * pitch < exposed.bottom(); ++row) {
            dots.append({column * pitch, row * pitch});
        }
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setPen(QPen(colours().cardBorder, 0));
    painter.drawPoints(dots);
    painter.restore();
}

void paintHeader(QPainter& painter, int width, const Document& document, const Results& results) {
    const Workload& workload = document.workload();
    QString note;
    QColor colour = colours().danger;
    if (!workload.graph.nodes.empty()) {
        note = workload.graph.outputs.empty()
                   ? QObject::tr("drag a wire from a node to the outputs, or nothing will run")
                   : document.problemAt("");
    }
    if (const NodeChanges* changes = results.compared().nodeChangesOf(workload); note.isEmpty() && changes != nullptr) {
        colour = colours().text;
        note = changes->caption;
    } else if (note.isEmpty() && results.point() != nullptr && !isTrace(*results.session())) {
        const bool isCurrent = results.describes(workload);
        colour = isCurrent ? colours().muted : colours().warning;
        note = isCurrent ? shownPointText(*results.session(), *results.point())
                         : QObject::tr("results out of date; press Run to measure the edit");
    }
    painter.fillRect(0, 0, width, kHeaderHeight - 6, withAlpha(colours().canvas, 0xe6));
    QRectF line(kMargin, 0, width - (2 * kMargin), kHeaderHeight);
    line.setRight(line.right() - kMargin - drawLine(painter, line, note, textFont(12), colour, Qt::AlignRight));
    drawLine(painter, line, toQt(workload.name), textFont(14, QFont::DemiBold), colours().text);
}

void paintBubble(QPainter& painter, const Hint& hint, QPoint anchor, const QRect& room) {
    constexpr int kWidest = 460;
    constexpr QMargins kPadding(9, 6, 9, 6);
    if (hint.text.isEmpty()) {
        return;
    }
    painter.setFont(hint.isObjection ? textFont(12) : codeFont(11));
    const QRect text = painter.fontMetrics().boundingRect(0, 0, kWidest, 0, Qt::TextWordWrap, hint.text);
    QRect box(anchor + QPoint(14, 18), text.size().grownBy(kPadding));
    box.moveLeft(std::max(room.left(), std::min(box.left(), room.right() - box.width())));
    box.moveTop(std::max(room.top(), std::min(box.top(), room.bottom() - box.height())));
    painter.setPen(hint.isObjection ? colours().danger : colours().muted);
    painter.setBrush(hint.isObjection ? colours().dangerTint : colours().paper);
    painter.drawRoundedRect(QRectF(box).translated(0.5, 0.5), 6, 6);
    painter.setPen(hint.isObjection ? colours().danger : colours().text);
    painter.drawText(box.marginsRemoved(kPadding).adjusted(0, 0, 2, 0), Qt::TextWordWrap | Qt::TextDontClip, hint.text);
}

} // namespace opscope::views
