#include "views/replay/replay_overlay.h"

#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/measure/units.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_overlays.h"
#include "views/canvas/canvas_scene.h"
#include "views/replay/replay.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QEasingCurve>
#include <QGraphicsView>
#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr double kGap = 12;

QRectF boxOf(const std::string& node, const CanvasScene& scene, const Workload& workload) {
    const NodeLook* look = findNode(workload, node) != nullptr ? scene.lookOf(shownPathOf(workload, node)) : nullptr;
    return look != nullptr ? look->box : QRectF();
}

void paintGlow(QPainter& painter, const QRectF& box, const QColor& colour) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(withAlpha(colour, 0x40), 10));
    painter.drawRoundedRect(box.adjusted(-3, -3, 3, 3), 10, 10);
    painter.setBrush(withAlpha(colour, 0x24));
    painter.setPen(QPen(colour, 3));
    painter.drawRoundedRect(box, 8, 8);
}

/// Neighbours stand closer than a packet is wide, so it sets out from inside one node and ends inside the other.
QPainterPath intoNodes(const QPainterPath& wire) {
    constexpr QPointF kReach(45, 0);
    if (wire.isEmpty()) {
        return wire;
    }
    QPainterPath route(QPointF(wire.elementAt(0)) - kReach);
    route.connectPath(wire);
    route.lineTo(wire.currentPosition() + kReach);
    return route;
}

void paintPacket(QPainter& painter, const QPainterPath& route, double progress, const QString& text,
                 const QColor& colour) {
    painter.strokePath(route, QPen(withAlpha(colour, 0x48), 12, Qt::SolidLine, Qt::RoundCap));
    painter.strokePath(route, QPen(colour, 4, Qt::SolidLine, Qt::RoundCap));
    const QPointF tip = route.currentPosition();
    painter.setPen(QPen(colour, 4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF{tip + QPointF(-8, -7), tip, tip + QPointF(-8, 7)});
    const QFont font = textFont(12, QFont::DemiBold);
    QRectF packet(0, 0, QFontMetricsF(font).horizontalAdvance(text) + 18, 22);
    packet.moveCenter(route.pointAtPercent(QEasingCurve(QEasingCurve::InOutSine).valueForProgress(progress)));
    painter.setPen(QPen(colours().paper, 2));
    painter.setBrush(colour);
    painter.drawRoundedRect(packet, 11, 11);
    drawLine(painter, packet, text, font, textOn(colour), Qt::AlignHCenter);
}

/// Below the subject where there is room, and else above it.
void paintCallout(QPainter& painter, const QRectF& subject, const QRectF& room, const QString& title,
                  const QString& detail, const QColor& colour) {
    const QFont large = textFont(15, QFont::DemiBold);
    const QFont small = textFont(13);
    const double width =
        std::max(QFontMetricsF(large).horizontalAdvance(title), QFontMetricsF(small).horizontalAdvance(detail));
    QRectF box(0, 0, std::min(width + 28, room.width()), 48);
    box.moveCenter(subject.center());
    const bool isBelow = subject.bottom() + kGap + box.height() <= room.bottom();
    box.moveTop(std::max(room.top(), isBelow ? subject.bottom() + kGap : subject.top() - kGap - box.height()));
    box.moveLeft(std::max(room.left(), std::min(box.left(), room.right() - box.width())));
    painter.setPen(QPen(colour, 2));
    if (!subject.isEmpty() && !subject.intersects(box)) {
        painter.drawLine(QLineF(subject.center().x(), isBelow ? subject.bottom() : subject.top(), subject.center().x(),
                                box.center().y()));
    }
    painter.setBrush(colours().paper);
    painter.drawRoundedRect(box, 8, 8);
    drawLine(painter, box.adjusted(6, 5, -6, -23), title, large, colours().text, Qt::AlignHCenter);
    drawLine(painter, box.adjusted(6, 25, -6, -5), detail, small, colours().text, Qt::AlignHCenter);
}

} // namespace

QRectF replayedBox(const Replay& replay, const CanvasScene& scene, const Workload& workload) {
    const ReplayStep* step = replay.current();
    return step == nullptr ? QRectF() : boxOf(replay.script().ops[step->op].op.node, scene, workload);
}

void paintReplay(QPainter& painter, const Replay& replay, const QGraphicsView& view, const CanvasScene& scene,
                 const Workload& workload) {
    const ReplayStep* step = replay.current();
    if (step == nullptr) {
        return;
    }
    const ReplayOp& op = replay.script().ops[step->op];
    const QTransform toView = view.viewportTransform();
    const QRectF room = QRectF(view.viewport()->rect()).adjusted(6, kHeaderHeight - 6, -6, -6);
    const QColor colour = op.op.kind == "transfer" ? colours().copy : kindColour(op.op.kind);
    const QPainterPath route = op.wire ? toView.map(intoNodes(scene.routeInto(*op.wire))) : QPainterPath();
    QRectF subject = toView.mapRect(replayedBox(replay, scene, workload));
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    if (!route.isEmpty()) {
        paintPacket(painter, route, std::clamp(replay.progress(), 0.0, 1.0),
                    toQt(op.bytes ? formatBytes(*op.bytes) : op.op.op), colour);
        // The words stay clear of the cards at the wire's ends.
        const QPointF middle = route.pointAtPercent(0.5);
        const double reach = 14 + (50 * toView.m11());
        subject = QRectF(middle.x(), middle.y() - reach, 0, 2 * reach);
    } else if (!subject.isEmpty()) {
        for (const std::string& node : op.fusedNodes) {
            if (const QRectF box = toView.mapRect(boxOf(node, scene, workload)); !box.isEmpty() && box != subject) {
                paintGlow(painter, box, colour);
            }
        }
        paintGlow(painter, subject, colour);
    } else {
        subject = QRectF(room.center().x(), room.top() - kGap, 0, 0);
    }
    paintCallout(painter, subject, room, toQt(replayTitle(op)),
                 toQt(replayPlace(op) + " · " + formatDuration(static_cast<double>(step->durationNs))), colour);
    painter.restore();
}

} // namespace opscope::views
