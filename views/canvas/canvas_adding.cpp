// The part of CanvasView that adds nodes: from the list of ops, and by a drop from the library.

#include "views/canvas/canvas_view.h"

#include "engine/edit/fits.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "views/canvas/node_looks.h"
#include "views/library/node_palette.h"
#include "views/state/document.h"

#include <QDropEvent>
#include <QMimeData>

namespace opscope::views {
namespace {

/// From the corner of a new node to its title.
constexpr double kTitleInset = 16;

std::string graphOf(const Inlet& inlet) {
    return inlet.kind == Inlet::Kind::NodePort ? graphPathOf(inlet.path) : inlet.path;
}

} // namespace

QPointF CanvasView::placeForNew() const {
    return mapToScene(m_hover.value_or(viewport()->rect().center()));
}

void CanvasView::offerNextNode(const QString& typed) {
    const std::vector<std::string>& selection = m_document.selection();
    if (selection.size() != 1 || m_scene->lookOf(selection.front()) == nullptr) {
        offerNodes(placeForNew(), {}, typed);
        return;
    }
    const Outlet outlet{graphPathOf(selection.front()), findNode(m_document.workload(), selection.front())->id};
    const QPointF point = m_scene->centreOf(outlet) + QPointF(kColumnGap, 0);
    NodePalette* palette = NodePalette::popUp(this, viewport()->mapToGlobal(mapFromScene(point)));
    palette->search(typed);
    connect(palette, &NodePalette::chosen, this, [this, outlet, point](const QString& op) {
        const QPointF corner = point - m_scene->bodyOf(outlet.graph).origin - QPointF(0, kCardHeight / 2);
        addNodeIn(outlet.graph, op, corner, {.from = outlet});
    });
}

void CanvasView::offerNodes(QPointF point, const LooseWire& wire, const QString& typed) {
    NodePalette* palette = NodePalette::popUp(this, viewport()->mapToGlobal(mapFromScene(point)));
    if (wire.from) {
        palette->narrowTo(opsThatTake(m_document.workload(), m_document.inspection(), *wire.from),
                          tr("What takes %1").arg(outletText(m_document, *wire.from)));
    } else if (wire.to) {
        palette->narrowTo(opsThatFeed(m_document.workload(), *wire.to), tr("What feeds this port"));
    }
    if (!typed.isEmpty()) {
        palette->search(typed);
    }
    connect(palette, &NodePalette::chosen, this,
            [this, point, wire](const QString& op) { addNodeAt(op, point, wire); });
}

void CanvasView::addNodeAt(const QString& op, QPointF point, const LooseWire& wire) {
    std::string graph = m_scene->spotAt(point).graph;
    // The new node has to see the wire's start, or be seen by its end.
    if (wire.from && !isWithin(graph, wire.from->graph)) {
        graph = wire.from->graph;
    } else if (wire.to && !isWithin(graphOf(*wire.to), graph)) {
        graph = graphOf(*wire.to);
    }
    QPointF inset(kTitleInset, kTitleInset);
    if (wire.from || wire.to) {
        inset = {wire.from ? 0 : kNarrowestCard, kCardHeight / 2};
    }
    addNodeIn(graph, op, point - m_scene->bodyOf(graph).origin - inset, wire);
}

void CanvasView::addNodeIn(const std::string& graph, const QString& op, QPointF corner, const LooseWire& wire) {
    // A body does not jump to make room above or to the left.
    const auto inside = [&graph](double value) { return std::round(graph.empty() ? value : std::max(0.0, value)); };
    m_document.addNode(graph, op.toStdString(), {inside(corner.x()), inside(corner.y())},
                       [&](Workload& workload, const std::string& path) {
                           if (wire.from) {
                               connectToNewNode(workload, *wire.from, path);
                           } else if (wire.to) {
                               connectWire(workload, {{graph, findNode(workload, path)->id}, *wire.to});
                           }
                       });
    setFocus();
    if (op == "expr" && m_document.selection().size() == 1) {
        editSelection();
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
    addNodeAt(QString::fromUtf8(event->mimeData()->data(kOpMimeType)), mapToScene(event->position().toPoint()), {});
    event->acceptProposedAction();
}

} // namespace opscope::views
