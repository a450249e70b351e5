#include "views/presenting/stage_canvas.h"

#include "views/canvas/canvas_overlays.h"
#include "views/canvas/canvas_scene.h"
#include "views/replay/replay.h"
#include "views/replay/replay_overlay.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/colours.h"

#include <QGraphicsPathItem>
#include <QMouseEvent>

#include <algorithm>

namespace opscope::views {

StageCanvas::StageCanvas(Document& document, const Results& results, const Replay& replay)
    : CanvasViewport(nullptr), m_document(document), m_results(results), m_replay(replay),
      m_scene(new CanvasScene(document, results, this)) {
    setObjectName("stage canvas");
    setAccessibleName(tr("Canvas"));
    setScene(m_scene);
    connect(&document, &Document::changed, this, &StageCanvas::refresh);
    connect(&document, &Document::replaced, this, &StageCanvas::fit, Qt::QueuedConnection);
    connect(&document, &Document::selectionChanged, this, &StageCanvas::mark);
    connect(&results, &Results::pointChanged, this, &StageCanvas::refresh);
    connect(&results.compared(), &ComparedSessions::nodeChangesChanged, this, &StageCanvas::refresh);
    connect(&replay, &Replay::moved, viewport(), qOverload<>(&QWidget::update));
    connect(&replay, &Replay::changed, this, [this] {
        if (const QRectF box = replayedBox(m_replay, *m_scene, m_document.workload()); !box.isEmpty()) {
            reveal(box);
        }
        viewport()->update();
    });
    refresh();
}

QRectF StageCanvas::contentBox() const {
    return m_scene->contentBox();
}

void StageCanvas::refresh() {
    m_scene->present();
    m_scene->showPorts(false);
    mark();
    followContent();
}

void StageCanvas::mark() {
    constexpr double kThinnestWire = 3;
    m_scene->mark(m_document.selection(), {});
    for (QGraphicsItem* item : m_scene->items()) {
        if (auto* wire = qgraphicsitem_cast<QGraphicsPathItem*>(item)) {
            QPen pen = wire->pen();
            pen.setWidthF(std::max(pen.widthF(), kThinnestWire));
            wire->setPen(pen);
        }
    }
}

void StageCanvas::mousePressEvent(QMouseEvent* event) {
    m_grip = event->pos();
    const std::optional<std::string> path = m_scene->nodeAt(mapToScene(event->pos()));
    m_document.select(path ? std::vector{*path} : std::vector<std::string>());
}

void StageCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) {
        panBy(event->pos() - std::exchange(m_grip, event->pos()));
    }
}

void StageCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    fit();
}

void StageCanvas::drawBackground(QPainter* painter, const QRectF& exposed) {
    painter->fillRect(exposed.adjusted(-2, -2, 2, 2), colours().canvas);
}

void StageCanvas::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    painter->save();
    painter->setWorldTransform({});
    paintHeader(*painter, viewport()->width(), m_document, m_results);
    paintReplay(*painter, m_replay, *this, *m_scene, m_document.workload());
    painter->restore();
}

} // namespace opscope::views
