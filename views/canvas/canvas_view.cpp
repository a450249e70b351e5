#include "views/canvas/canvas_view.h"

#include "engine/analysis/scaling.h"
#include "engine/edit/edits.h"
#include "engine/edit/layout.h"
#include "engine/edit/paths.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/gestures.h"
#include "views/library/node_palette.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QMenu>
#include <QMimeData>
#include <QMouseEvent>
#include <QScrollBar>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kSmallestZoom = 0.15;
constexpr double kLargestZoom = 2.5;
constexpr double kLargestFit = 1.15;
constexpr double kZoomStep = 1.2;
constexpr double kGridPitch = 24;
constexpr int kHeaderHeight = 44;
constexpr int kMargin = 16;
constexpr int kDragThreshold = 4;
constexpr double kPortReachPixels = 10;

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

CanvasView::CanvasView(Document& document, const Results& results, QWidget* parent)
    : QGraphicsView(parent), m_document(document), m_results(results),
      m_scene(new CanvasScene(document, results, this)) {
    setScene(m_scene);
    setAccessibleName(tr("Canvas"));
    setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setTransformationAnchor(NoAnchor);
    setAcceptDrops(true);
    viewport()->setMouseTracking(true);

    connect(&document, &Document::replaced, this, [this] { m_needsFit = true; });
    connect(&document, &Document::changed, this, &CanvasView::onDocumentChanged);
    connect(&document, &Document::selectionChanged, this, [this] { selectWire(std::nullopt); });
    connect(&results, &Results::pointChanged, this, [this] {
        if (!m_isDragging) {
            refresh();
        }
    });
}

CanvasView::~CanvasView() = default;

void CanvasView::refresh() {
    m_scene->present(m_document.workload(), m_selectedWire);
    viewport()->update();
}

void CanvasView::onDocumentChanged() {
    m_gesture.reset();
    selectWire(std::nullopt);
    const bool isAllVisible = viewport()->rect().contains(mapFromScene(m_scene->contentBox()).boundingRect());
    if (std::exchange(m_needsFit, false) || (m_followsContent && !isAllVisible)) {
        fit();
    }
}

void CanvasView::selectWire(const std::optional<Wire>& wire) {
    m_selectedWire = wire ? std::optional(wire->to) : std::nullopt;
    refresh();
}

void CanvasView::deleteSelection() {
    m_document.apply(tr("Delete"), [this](Workload& workload) {
        if (m_selectedWire) {
            disconnectWire(workload, *m_selectedWire);
        }
        for (const std::string& path : m_document.selection()) {
            if (findNode(workload, path) != nullptr) {
                removeNode(workload, path);
            }
        }
    });
}

void CanvasView::tidy() {
    m_document.apply(tr("Tidy"), tidyLayout);
    fit();
}

int CanvasView::comfortableHeight() const {
    const QRectF content = m_scene->contentBox();
    const double scale = content.isEmpty() ? 1 : std::min(1.0, (width() - (2 * kMargin)) / content.width());
    return qCeil(content.height() * scale) + kHeaderHeight + kMargin;
}

void CanvasView::fit() {
    m_followsContent = true;
    const QRectF content = m_scene->contentBox();
    const QRect room = viewport()->rect().adjusted(kMargin, kHeaderHeight, -kMargin, -kMargin);
    const double scale =
        content.isEmpty() ? 1 : std::min(room.width() / content.width(), room.height() / content.height());
    const double clamped = std::clamp(scale, kSmallestZoom, kLargestFit);
    setTransform(QTransform::fromScale(clamped, clamped));
    panBy(room.center() - mapFromScene(content.center()));
}

void CanvasView::zoom(double steps) {
    zoomAt(viewport()->rect().center(), steps);
}

void CanvasView::zoomAt(QPoint viewportPoint, double steps) {
    m_followsContent = false;
    const QPointF anchor = mapToScene(viewportPoint);
    const double scale = std::clamp(transform().m11() * std::pow(kZoomStep, steps), kSmallestZoom, kLargestZoom);
    setTransform(QTransform::fromScale(scale, scale));
    panBy(viewportPoint - mapFromScene(anchor));
}

void CanvasView::panBy(QPoint pixels) {
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - pixels.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - pixels.y());
}

double CanvasView::portReach() const {
    return std::min(kPortReachPixels / transform().m11(), 2 * kPortReachPixels);
}

std::unique_ptr<Gesture> CanvasView::pressAt(QPointF point, bool extendsSelection) {
    const std::optional<Inlet> inlet = m_scene->inletNear(point, portReach());
    const double inletDistance = inlet ? QLineF(point, m_scene->centreOf(*inlet)).length() : portReach();
    if (const auto outlet = m_scene->outletNear(point, inletDistance)) {
        return wireGesture(m_document, *m_scene, *outlet, 1.5 * portReach());
    }
    if (inlet) {
        return wireGesture(m_document, *m_scene, *inlet, 1.5 * portReach());
    }
    const std::optional<std::string> path = m_scene->nodeAt(point);
    const bool isOnCard = path && !m_scene->lookOf(*path)->isContainer;
    const std::optional<Wire> wire = isOnCard ? std::nullopt : m_scene->wireNear(point, portReach() / 2);
    if (wire || !path) {
        m_document.select({});
        selectWire(wire);
        return nullptr;
    }
    std::vector<std::string> selection = m_document.selection();
    if (!extendsSelection && !m_document.isSelected(*path)) {
        selection = {*path};
    } else if (extendsSelection && std::erase(selection, *path) == 0) {
        selection.push_back(*path);
    }
    m_document.select(selection);
    return moveGesture(m_document, *m_scene, point);
}

void CanvasView::mousePressEvent(QMouseEvent* event) {
    m_document.finishTyping();
    m_gesture.reset();
    m_isDragging = false;
    if (event->button() == Qt::LeftButton) {
        m_gesture = pressAt(mapToScene(event->pos()), event->modifiers() != Qt::NoModifier);
    }
    m_isPanning = !m_gesture && event->button() != Qt::RightButton;
    m_lastPointer = event->pos();
}

void CanvasView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = mapToScene(event->pos());
    if (!m_lastPointer || event->buttons() == Qt::NoButton) {
        const bool isOnPort = m_scene->inletNear(point, portReach()) || m_scene->outletNear(point, portReach());
        viewport()->setCursor(isOnPort ? Qt::CrossCursor : Qt::ArrowCursor);
        return;
    }
    const QPoint step = event->pos() - *m_lastPointer;
    if (!m_isDragging && step.manhattanLength() < kDragThreshold) {
        return;
    }
    m_isDragging = true;
    m_lastPointer = event->pos();
    if (m_gesture) {
        m_gesture->moveTo(point);
    } else if (m_isPanning) {
        m_followsContent = false;
        viewport()->setCursor(Qt::ClosedHandCursor);
        panBy(step);
    }
    viewport()->update();
}

void CanvasView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::unique_ptr<Gesture> gesture = std::move(m_gesture);
    m_lastPointer.reset();
    viewport()->setCursor(Qt::ArrowCursor);
    if (std::exchange(m_isDragging, false) && gesture) {
        gesture->finish();
    }
    refresh();
}

void CanvasView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton) {
        return;
    }
    const QPointF point = mapToScene(event->pos());
    const std::optional<std::string> path = m_scene->nodeAt(point);
    if (path && !isWithin(m_scene->spotAt(point).graph, *path)) {
        m_document.select({*path});
        emit nodeActivated();
    } else {
        offerNodes(event->pos());
    }
}

void CanvasView::wheelEvent(QWheelEvent* event) {
    zoomAt(event->position().toPoint(), event->angleDelta().y() / 120.0);
}

void CanvasView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Delete || event->key() == Qt::Key_Backspace) {
        deleteSelection();
    } else if (event->key() == Qt::Key_Escape) {
        m_gesture.reset();
        m_document.select({});
        selectWire(std::nullopt);
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit nodeActivated();
    } else {
        QGraphicsView::keyPressEvent(event);
    }
}

void CanvasView::contextMenuEvent(QContextMenuEvent* event) {
    const QPoint at = event->pos();
    pressAt(mapToScene(at), false);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Add a node here…"), this, [this, at] { offerNodes(at); });
    if (m_selectedWire || !m_document.selection().empty()) {
        menu->addAction(m_selectedWire ? tr("Delete the wire") : tr("Delete"), this, &CanvasView::deleteSelection);
    }
    menu->addSeparator();
    menu->addAction(tr("Fit to the window"), this, &CanvasView::fit);
    menu->addAction(tr("Tidy the layout"), this, &CanvasView::tidy);
    menu->popup(event->globalPos());
}

void CanvasView::offerNodes(QPoint viewportPoint) {
    const QPointF point = mapToScene(viewportPoint);
    connect(NodePalette::popUp(this, viewport()->mapToGlobal(viewportPoint)), &NodePalette::chosen, this,
            [this, point](const QString& op) { addNodeAt(op, point); });
}

void CanvasView::addNodeAt(const QString& op, QPointF point) {
    const auto [graph, position] = m_scene->spotAt(point);
    // The pointer ends up on the new node's title, and a body does not jump to make room above or to the left.
    const auto corner = [&graph = graph](double value) {
        return std::round(graph.empty() ? value - kMargin : std::max(0.0, value - kMargin));
    };
    m_document.addNode(graph, op.toStdString(), {corner(position.x), corner(position.y)});
    setFocus();
    if (op == "expr") {
        emit nodeActivated();
    }
}

void CanvasView::dragEnterEvent(QDragEnterEvent* event) {
    dragMoveEvent(event);
}

void CanvasView::dragMoveEvent(QDragMoveEvent* event) {
    event->setAccepted(event->mimeData()->hasFormat(kOpMimeType));
}

void CanvasView::dragLeaveEvent(QDragLeaveEvent* event) {
    event->accept(); // The scene never heard of this drag, and would warn.
}

void CanvasView::dropEvent(QDropEvent* event) {
    addNodeAt(QString::fromUtf8(event->mimeData()->data(kOpMimeType)), mapToScene(event->position().toPoint()));
    event->acceptProposedAction();
}

void CanvasView::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    if (m_followsContent) {
        fit();
    }
}

void CanvasView::drawBackground(QPainter* painter, const QRectF& exposed) {
    painter->fillRect(exposed.adjusted(-2, -2, 2, 2), colours().canvas);
    const double pitch = kGridPitch * std::exp2(std::max(0.0, -std::round(std::log2(transform().m11()))));
    QPolygonF dots;
    for (int column = qFloor(exposed.left() / pitch); column * pitch < exposed.right(); ++column) {
        for (int row = qFloor(exposed.top() / pitch); row * pitch < exposed.bottom(); ++row) {
            dots.append({column * pitch, row * pitch});
        }
    }
    QPen pen(colours().cardBorder, 1);
    pen.setCosmetic(true);
    painter->setPen(pen);
    painter->drawPoints(dots);
}

void CanvasView::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    painter->save();
    if (m_gesture && m_isDragging) {
        m_gesture->paint(*painter);
    }
    painter->resetTransform();
    paintHeader(*painter);
    if (m_document.workload().graph.nodes.empty()) {
        drawLine(*painter, viewport()->rect(), tr("Double-click here to add a node. Start with data, such as uniform."),
                 textFont(13), colours().muted, Qt::AlignHCenter);
    }
    painter->restore();
}

void CanvasView::paintHeader(QPainter& painter) const {
    QString note;
    QColor colour = colours().danger;
    if (const auto objection = m_gesture ? m_gesture->objection() : std::nullopt) {
        note = toQt(*objection);
    } else if (!m_document.workload().graph.nodes.empty()) {
        note = m_document.workload().graph.outputs.empty()
                   ? tr("drag a wire from a node to the outputs, or nothing will run")
                   : m_document.problemAt("");
    }
    if (note.isEmpty() && m_results.point() != nullptr) {
        colour = colours().muted;
        note = m_results.describes(m_document.workload()) ? shownPointText(*m_results.session(), *m_results.point())
                                                          : tr("edited since the run; press Run to measure it");
    }
    painter.fillRect(0, 0, viewport()->width(), kHeaderHeight - 6, withAlpha(colours().canvas, 0xe6));
    QRectF line(kMargin, 0, viewport()->width() - (2 * kMargin), kHeaderHeight);
    line.setRight(line.right() - kMargin - drawLine(painter, line, note, textFont(12), colour, Qt::AlignRight));
    drawLine(painter, line, toQt(m_document.workload().name), textFont(14, QFont::DemiBold), colours().text);
}

} // namespace opscope::views
