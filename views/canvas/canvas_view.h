#pragma once

#include "views/canvas/canvas_scene.h"
#include "views/canvas/canvas_viewport.h"
#include "views/canvas/gestures.h"
#include "views/results/exportable.h"

class QMenu;

namespace opscope::views {

class CanvasActions;
class CanvasTyping;
class Replay;
class WirePreview;

/// The node editor: turns the mouse and the keyboard into edits of the document.
class CanvasView : public CanvasViewport, public Exportable {
    Q_OBJECT

public:
    /// `worker` is the path of opscope-cli, which works out the previews of wires.
    CanvasView(Document& document, const Results& results, const QString& worker, QWidget* parent = nullptr);
    ~CanvasView() override;

    const CanvasScene& canvas() const { return *m_scene; }
    const CanvasScene::Picked& picked() const { return m_picked; }
    CanvasTyping& typing() const { return *m_typing; }
    /// What stands beside the pointer.
    Hint hint() const;

    /// Appends the canvas's commands, with their shortcuts.
    void addActionsTo(QMenu& edit, QMenu& node, QMenu& view) const;

    /// From now on, the canvas lights the replay's step.
    void showReplay(const Replay& replay);

    /// Where something new should go: under the pointer, or else in the middle of the view.
    QPointF placeForNew() const;
    /// Opens the list of ops at a place on the canvas, narrowed to those that fit the wire.
    void offerNodes(QPointF point, const LooseWire& wire = {}, const QString& typed = {});
    /// The same after the selected node, or else at placeForNew().
    void offerNextNode(const QString& typed);
    /// In place if it is a formula or a note, and else in the inspector.
    void editSelection();
    void previewSelection();
    void pickNote(std::size_t index);

signals:
    /// The user wants to edit the selected node.
    void nodeActivated();
    /// A wire or a note has been picked, or let go.
    void pickChanged();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& exposed) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

    QRectF contentBox() const override { return m_scene->contentBox(); }
    void onMoved() override;
    void prepareExport() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    void refresh();
    void onDocumentChanged();
    void onSelectionChanged();
    void pick(const CanvasScene::Picked& picked);
    void cancelGesture();
    /// Selects what lies at the point, and gives the gesture that a drag from there would be. Null means panning.
    std::unique_ptr<Gesture> pressAt(QPointF point, Qt::KeyboardModifiers modifiers);
    std::unique_ptr<Gesture> pressPort(QPointF point);
    bool pressToggle(QPointF point);
    void hoverAt(QPoint viewportPoint);
    void pressArrow(QPoint direction, Qt::KeyboardModifiers modifiers);
    void addNodeAt(const QString& op, QPointF point, const LooseWire& wire);
    void addNodeIn(const std::string& graph, const QString& op, QPointF corner, const LooseWire& wire);
    /// How near to a port counts as on it, in canvas units.
    double portReach() const;

    Document& m_document;
    const Results& m_results;
    CanvasScene* m_scene;
    CanvasScene::Picked m_picked;
    CanvasTyping* m_typing;
    WirePreview* m_preview;
    CanvasActions* m_actions;
    const Replay* m_replay = nullptr;
    std::unique_ptr<Gesture> m_gesture;
    /// Set while a button is down.
    std::optional<QPoint> m_lastPointer;
    std::optional<QPoint> m_hover;
    QPoint m_hintAnchor;
    /// The one node to select if the press ends without a drag.
    std::optional<std::string> m_clicked;
    bool m_isPanning = false;
    bool m_isDragging = false;
    bool m_needsFit = true;
};

} // namespace opscope::views
