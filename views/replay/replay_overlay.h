#pragma once

#include <QRectF>

class QGraphicsView;
class QPainter;

namespace opscope {
struct Workload;
}

namespace opscope::views {

class CanvasScene;
class Replay;

/// The box of the node that is working, in the scene. Empty if the step belongs to no node, or there is none.
QRectF replayedBox(const Replay& replay, const CanvasScene& scene, const Workload& workload);
/// Lights that node, or the wire that a copy travels along, and says what happens there. In the viewport's coordinates,
/// so that the words stay legible at any zoom.
void paintReplay(QPainter& painter, const Replay& replay, const QGraphicsView& view, const CanvasScene& scene,
                 const Workload& workload);

} // namespace opscope::views
