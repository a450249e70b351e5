#pragma once

#include "views/canvas/canvas_viewport.h"

namespace opscope::views {

class CanvasScene;
class Document;
class Replay;
class Results;

/// The canvas for an audience: thick wires, and nothing that edits. A click selects, a drag pans.
class StageCanvas : public CanvasViewport {
public:
    StageCanvas(Document& document, const Results& results, const Replay& replay);

protected:
    QRectF contentBox() const override;
    void onMoved() override {}
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& exposed) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

private:
    void refresh();
    void mark();

    Document& m_document;
    const Results& m_results;
    const Replay& m_replay;
    CanvasScene* m_scene;
    QPoint m_grip;
};

} // namespace opscope::views
