#pragma once

#include "engine/edit/wires.h"

#include <QGraphicsView>

#include <memory>
#include <optional>

namespace opscope::views {

class CanvasScene;
class Document;
class Gesture;
class Results;

/// The node editor: turns the mouse and the keyboard into edits of the document.
class CanvasView : public QGraphicsView {
    Q_OBJECT

public:
    CanvasView(Document& document, const Results& results, QWidget* parent = nullptr);
    ~CanvasView() override;

    const CanvasScene& canvas() const { return *m_scene; }

    /// The height at which the width alone limits how large the workload is shown.
    int comfortableHeight() const;

    void deleteSelection();
    void tidy();
    /// Shows everything, and keeps doing so until the user pans or zooms.
    void fit();
    /// Positive steps zoom in.
    void zoom(double steps);

signals:
    /// The user wants to edit the selected node.
    void nodeActivated();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& exposed) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

private:
    void refresh();
    void onDocumentChanged();
    /// Selects what lies at the point, and gives the gesture that a drag from there would be. Null means panning.
    std::unique_ptr<Gesture> pressAt(QPointF point, bool extendsSelection);
    void selectWire(const std::optional<Wire>& wire);
    void offerNodes(QPoint viewportPoint);
    void addNodeAt(const QString& op, QPointF point);
    void panBy(QPoint pixels);
    void zoomAt(QPoint viewportPoint, double steps);
    /// How near to a port counts as on it, in canvas units.
    double portReach() const;
    void paintHeader(QPainter& painter) const;

    Document& m_document;
    const Results& m_results;
    CanvasScene* m_scene;
    std::optional<Inlet> m_selectedWire;
    std::unique_ptr<Gesture> m_gesture;
    std::optional<QPoint> m_lastPointer;
    bool m_isPanning = false;
    bool m_isDragging = false;
    bool m_followsContent = true;
    bool m_needsFit = true;
};

} // namespace opscope::views
