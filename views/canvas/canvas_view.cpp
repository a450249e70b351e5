#include "views/canvas/canvas_view.h"

#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "views/canvas/canvas_actions.h"
#include "views/canvas/canvas_export.h"
#include "views/canvas/canvas_overlays.h"
#include "views/canvas/canvas_typing.h"
#include "views/canvas/node_looks.h"
#include "views/canvas/node_walk.h"
#include "views/canvas/wire_preview.h"
#include "views/library/node_palette.h"
#include "views/replay/replay.h"
#include "views/replay/replay_overlay.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QMouseEvent>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr int kDragThreshold = 4;
constexpr double kPortReachPixels = 10;
constexpr double kLeastZoomForPorts = 0.45;
constexpr int kNudge = 12;
constexpr int kKeyPan = 60;

std::optional<QPoint> directionOf(int key) {
    switch (key) {
    case Qt::Key_Left:
        return QPoint(-1, 0);
    case Qt::Key_Right:
        return QPoint(1, 0);
    case Qt::Key_Up:
        return QPoint(0, -1);
    case Qt::Key_Down:
        return QPoint(0, 1);
    default:
        return std::nullopt;
    }
}

} // namespace

CanvasView::CanvasView(Document& document, const Results& results, const QString& worker, QWidget* parent)
    : CanvasViewport(parent), m_document(document), m_results(results),
      m_scene(new CanvasScene(document, results, this)), m_typing(new CanvasTyping(document, *this)),
      m_preview(new WirePreview(document, results, worker, this)), m_actions(new CanvasActions(document, *this)) {
    setScene(m_scene);
    setAccessibleName(tr("Canvas"));
    setAcceptDrops(true);
    viewport()->setMouseTracking(true);

    connect(&document, &Document::replaced, this, [this] { m_needsFit = true; });
    connect(&document, &Document::changed, this, &CanvasView::onDocumentChanged);
    connect(&document, &Document::draftChanged, this, &CanvasView::refresh);
    connect(&document, &Document::selectionChanged, this, &CanvasView::onSelectionChanged);
    connect(m_preview, &WirePreview::changed, viewport(), qOverload<>(&QWidget::update));
    const auto followResults = [this] {
        if (!m_isDragging) {
            refresh();
        }
    };
    connect(&results, &Results::pointChanged, this, followResults);
    connect(&results.compared(), &ComparedSessions::nodeChangesChanged, this, followResults);
}

CanvasView::~CanvasView() {
    delete m_typing; // An open editor must not commit as it loses the focus.
}

void CanvasView::addActionsTo(QMenu& edit, QMenu& node, QMenu& view) const {
    m_actions->addTo(edit, node, view);
}

void CanvasView::showReplay(const Replay& replay) {
    m_replay = &replay;
    connect(m_replay, &Replay::moved, viewport(), qOverload<>(&QWidget::update));
    connect(m_replay, &Replay::changed, this, [this] {
        if (const QRectF box = replayedBox(*m_replay, *m_scene, m_document.workload());
            !box.isEmpty() && !m_lastPointer) {
            reveal(box);
        }
        viewport()->update();
    });
}

void CanvasView::refresh() {
    m_scene->present();
    m_scene->keepPixels();
    m_scene->showPorts(transform().m11() >= kLeastZoomForPorts);
    m_scene->mark(m_document.selection(), m_picked);
}

void CanvasView::onDocumentChanged() {
    m_gesture.reset();
    m_picked = {};
    refresh();
    emit pickChanged();
    if (std::exchange(m_needsFit, false)) {
        fit();
    } else {
        followContent();
    }
}

void CanvasView::onSelectionChanged() {
    pick({});
    const std::vector<std::string>& selection = m_document.selection();
    const NodeLook* look =
        selection.size() == 1 ? m_scene->lookOf(shownPathOf(m_document.workload(), selection.front())) : nullptr;
    if (look != nullptr && !m_lastPointer) {
        reveal(look->box);
    }
    setAccessibleDescription(
        look == nullptr ? tr("%n node(s) selected", nullptr, static_cast<int>(selection.size()))
                        : QStringList{look->title, look->formula, look->type, look->problem, look->footer}.join(". "));
}

void CanvasView::pick(const CanvasScene::Picked& picked) {
    m_picked = picked;
    m_scene->mark(m_document.selection(), m_picked);
    emit pickChanged();
}

void CanvasView::pickNote(std::size_t index) {
    m_document.select({});
    pick({.note = index});
}

void CanvasView::cancelGesture() {
    if (std::exchange(m_gesture, nullptr) && m_isDragging) {
        refresh();
    }
}

void CanvasView::onMoved() {
    m_scene->showPorts(transform().m11() >= kLeastZoomForPorts);
    m_typing->follow();
    m_preview->show(std::nullopt);
}

double CanvasView::portReach() const {
    return std::min(kPortReachPixels / transform().m11(), 2 * kPortReachPixels);
}

std::unique_ptr<Gesture> CanvasView::pressPort(QPointF point) {
    LooseWire start{.to = m_scene->inletNear(point, portReach())};
    const double reach = start.to ? QLineF(point, m_scene->centreOf(*start.to)).length() : portReach();
    if (const std::optional<Outlet> outlet = m_scene->outletNear(point, reach)) {
        start = {.from = outlet};
    }
    if (!start.from && !start.to) {
        return nullptr;
    }
    return wireGesture(m_document, *m_scene, start, 1.5 * portReach(),
                       [this](const LooseWire& wire, QPointF end) { offerNodes(end, wire); });
}

bool CanvasView::pressToggle(QPointF point) {
    const std::optional<std::string> path = m_scene->nodeAt(point);
    if (!path || !m_scene->lookOf(*path)->toggleArea().contains(point)) {
        return false;
    }
    const bool collapses = m_scene->lookOf(*path)->isContainer;
    m_document.applyAndSelect(collapses ? tr("Collapse") : tr("Expand"), [&](Workload& workload) {
        setCollapsed(workload, *path, collapses);
        return std::vector{*path};
    });
    return true;
}

std::unique_ptr<Gesture> CanvasView::pressAt(QPointF point, Qt::KeyboardModifiers modifiers) {
    if (std::unique_ptr<Gesture> gesture = pressPort(point)) {
        return gesture;
    }
    if (const std::optional<std::size_t> note = m_scene->noteAt(point)) {
        pickNote(*note);
        return noteGesture(m_document, *m_scene, *note, point);
    }
    const bool extends = modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
    const std::optional<std::string> path = m_scene->nodeAt(point);
    if (extends && (!path || isWithin(m_scene->spotAt(point).graph, *path))) {
        return bandGesture(m_document, *m_scene, point);
    }
    const std::optional<Wire> wire =
        m_scene->hasCardAt(point) ? std::nullopt : m_scene->wireNear(point, portReach() / 2);
    if (wire || !path) {
        m_document.select({});
        pick({.wire = wire ? std::optional(wire->to) : std::nullopt});
        return nullptr;
    }
    std::vector<std::string> selection = m_document.selection();
    if (!extends) {
        m_clicked = path;
        selection = m_document.isSelected(*path) ? selection : std::vector{*path};
    } else if (std::erase(selection, *path) == 0) {
        selection.push_back(*path);
    }
    m_document.select(selection);
    return moveGesture(m_document, *m_scene, point);
}

void CanvasView::mousePressEvent(QMouseEvent* event) {
    m_document.finishTyping();
    m_preview->show(std::nullopt);
    cancelGesture();
    m_isDragging = m_isPanning = false;
    m_clicked.reset();
    m_lastPointer = event->pos();
    const QPointF point = mapToScene(event->pos());
    if (event->button() == Qt::LeftButton && !pressToggle(point)) {
        m_gesture = pressAt(point, event->modifiers());
    }
    m_isPanning = !m_gesture && event->button() != Qt::RightButton;
}

void CanvasView::hoverAt(QPoint viewportPoint) {
    const QPointF point = mapToScene(viewportPoint);
    const bool isOnPort = m_scene->inletNear(point, portReach()) || m_scene->outletNear(point, portReach());
    viewport()->setCursor(isOnPort ? Qt::CrossCursor : Qt::ArrowCursor);
    const std::optional<Wire> wire =
        isOnPort || m_scene->hasCardAt(point) ? std::nullopt : m_scene->wireNear(point, portReach() / 2);
    m_hover = m_hintAnchor = viewportPoint;
    m_preview->show(wire ? std::optional(wire->from) : std::nullopt);
}

void CanvasView::mouseMoveEvent(QMouseEvent* event) {
    if (!m_lastPointer || event->buttons() == Qt::NoButton) {
        m_lastPointer.reset();
        hoverAt(event->pos());
        return;
    }
    const QPoint step = event->pos() - *m_lastPointer;
    if (!m_isDragging && step.manhattanLength() < kDragThreshold) {
        return;
    }
    m_isDragging = true;
    m_lastPointer = m_hintAnchor = event->pos();
    if (m_gesture) {
        panTowards(event->pos());
        m_gesture->moveTo(mapToScene(event->pos()));
    } else if (m_isPanning) {
        viewport()->setCursor(Qt::ClosedHandCursor);
        panBy(step);
    }
    viewport()->update();
}

void CanvasView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    const std::unique_ptr<Gesture> gesture = std::move(m_gesture);
    const std::optional<std::string> clicked = std::exchange(m_clicked, std::nullopt);
    viewport()->setCursor(Qt::ArrowCursor);
    if (!std::exchange(m_isDragging, false)) {
        if (clicked) {
            m_document.select({*clicked});
        }
    } else {
        const Workload before = m_document.workload();
        if (gesture) {
            gesture->finish();
        }
        if (m_document.workload() == before) {
            refresh();
        }
    }
    m_lastPointer.reset();
}

void CanvasView::mouseDoubleClickEvent(QMouseEvent* event) {
    const QPointF point = mapToScene(event->pos());
    if (event->button() != Qt::LeftButton) {
        return;
    }
    const std::optional<std::string> path = m_scene->nodeAt(point);
    if (m_scene->noteAt(point)) {
        editSelection();
    } else if (!path || isWithin(m_scene->spotAt(point).graph, *path)) {
        offerNodes(point);
    } else if (!m_scene->lookOf(*path)->toggleArea().contains(point)) {
        m_document.select({*path});
        editSelection();
    }
}

void CanvasView::leaveEvent(QEvent* /*event*/) {
    m_hover.reset();
    m_preview->show(std::nullopt);
}

void CanvasView::changeEvent(QEvent* event) {
    CanvasViewport::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && scene() != nullptr && !m_isDragging) {
        refresh();
    }
}

void CanvasView::pressArrow(QPoint direction, Qt::KeyboardModifiers modifiers) {
    if (const std::optional<std::size_t> index = m_picked.note; index && modifiers.testFlag(Qt::ControlModifier)) {
        Note note = notesOf(m_document.workload()).at(*index);
        note.pos = {note.pos.x + (kNudge * direction.x()), note.pos.y + (kNudge * direction.y())};
        m_document.apply(tr("Move the note"), [&](Workload& workload) { setNote(workload, *index, note); });
        pickNote(*index);
    } else if (modifiers.testFlag(Qt::ControlModifier) && m_document.selection().empty()) {
        panBy(-direction * kKeyPan);
    } else if (modifiers.testFlag(Qt::ControlModifier)) {
        m_document.nudge({1.0 * kNudge * direction.x(), 1.0 * kNudge * direction.y()});
    } else {
        std::vector<std::string> selection = m_document.selection();
        const std::optional<std::string> next =
            nodeTowards(*m_scene, selection.empty() ? "" : selection.back(), direction);
        if (next) {
            std::erase_if(selection, [&](const std::string& path) {
                return path == *next || !modifiers.testFlag(Qt::ShiftModifier);
            });
            selection.push_back(*next);
            m_document.select(selection);
        }
    }
}

void CanvasView::keyPressEvent(QKeyEvent* event) {
    const bool isPlain = !event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier);
    m_preview->show(std::nullopt);
    if (event->key() == Qt::Key_Escape && m_gesture) {
        cancelGesture();
    } else if (event->key() == Qt::Key_Escape) {
        m_document.select({});
        pick({});
    } else if (const std::optional<QPoint> direction = directionOf(event->key())) {
        pressArrow(*direction, event->modifiers());
    } else if (event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown) {
        const std::string from = m_document.selection().empty() ? "" : m_document.selection().back();
        if (const auto next = event->key() == Qt::Key_PageUp ? nodeRound(*m_scene, from) : nodeInside(*m_scene, from)) {
            m_document.select({*next});
        }
    } else if (isPlain && event->text().size() == 1 && event->text().front().isLetter()) {
        offerNextNode(event->text());
    } else {
        event->ignore();
    }
}

void CanvasView::contextMenuEvent(QContextMenuEvent* event) {
    QPoint at = event->pos();
    if (event->reason() == QContextMenuEvent::Mouse) {
        pressAt(mapToScene(at), {});
        m_clicked.reset();
    } else if (const NodeLook* look =
                   m_scene->lookOf(m_document.selection().empty() ? "" : m_document.selection().back())) {
        at = mapFromScene(look->titleArea().center());
    }
    m_lastPointer.reset();
    m_actions->popUp(viewport()->mapToGlobal(at), mapToScene(at));
}

void CanvasView::editSelection() {
    const std::vector<std::string>& selection = m_document.selection();
    if (m_picked.note) {
        m_typing->editNote(*m_picked.note, notesOf(m_document.workload()).at(*m_picked.note));
    } else if (selection.size() == 1 && m_scene->lookOf(selection.front()) != nullptr &&
               !formulaKey(*findNode(m_document.workload(), selection.front())).empty()) {
        m_typing->editFormula(selection.front());
    } else {
        emit nodeActivated();
    }
}

void CanvasView::previewSelection() {
    const std::string& path = m_document.selection().front();
    const Outlet outlet{graphPathOf(path), findNode(m_document.workload(), path)->id};
    m_hintAnchor = mapFromScene(m_scene->centreOf(outlet));
    m_preview->show(outlet);
}

Hint CanvasView::hint() const {
    return m_gesture && m_isDragging ? m_gesture->hint() : Hint{m_preview->text()};
}

void CanvasView::drawBackground(QPainter* painter, const QRectF& exposed) {
    paintGrid(*painter, exposed);
}

void CanvasView::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    painter->save();
    if (m_gesture && m_isDragging) {
        m_gesture->paint(*painter);
    }
    painter->resetTransform();
    paintHeader(*painter, viewport()->width(), m_document, m_results);
    if (m_scene->contentBox().isEmpty()) {
        drawLine(*painter, viewport()->rect(),
                 tr("Type the name of an op, or double-click, to add a node. Start with data, such as uniform."),
                 textFont(13), colours().muted, Qt::AlignHCenter);
    }
    if (m_replay != nullptr) {
        paintReplay(*painter, *m_replay, *this, *m_scene, m_document.workload());
    }
    paintBubble(*painter, hint(), m_hintAnchor, viewport()->rect().adjusted(4, 4, -4, -4));
    painter->restore();
}

void CanvasView::prepareExport() {
    if (m_document.workload().graph.nodes.empty()) {
        throw InputError("there is nothing to export. The canvas is empty.");
    }
}

void CanvasView::writePicture(const std::filesystem::path& path) {
    writeCanvasPicture(m_document, m_results, path);
}

CsvTable CanvasView::tableOfData() {
    return canvasTable(m_document, m_results);
}

} // namespace opscope::views
