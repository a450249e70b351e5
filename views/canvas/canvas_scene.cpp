#include "views/canvas/canvas_scene.h"

#include "engine/analysis/fused_groups.h"
#include "engine/analysis/wire_copies.h"
#include "engine/edit/flows.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "views/canvas/node_looks.h"
#include "views/canvas/wire_routes.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <QGraphicsPathItem>
#include <QPainter>
#include <QPixmapCache>

#include <algorithm>

namespace opscope::views {
namespace {

/// The canvas is this large, so that it can be panned freely.
constexpr double kExtent = 1e6;
/// Where captured values enter a collapsed container, below its top.
constexpr double kCaptureDrop = 18;

template <class Port>
std::optional<Port> nearest(const std::map<Port, QPointF>& ports, QPointF point, double reach) {
    std::optional<Port> found;
    for (const auto& [port, centre] : ports) {
        if (const double distance = QLineF(point, centre).length(); distance <= reach) {
            found = port;
            reach = distance;
        }
    }
    return found;
}

/// Its bounds come from the control points. Qt's own would stroke the whole path for them, at each change.
class WireItem : public QGraphicsPathItem {
public:
    WireItem(const QPainterPath& route, const QPen& pen) : QGraphicsPathItem(route) {
        setPen(pen);
        setZValue(kWireLayer);
    }

    QRectF boundingRect() const override { return path().controlPointRect().adjusted(-4, -4, 4, 4); }
    /// For Qt's search for a tooltip, which a wire does not have.
    QPainterPath shape() const override { return {}; }

    void paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) override {
        QPen line = pen();
        if (line.widthF() * painter->worldTransform().m11() < 0.8) {
            line.setWidth(0); // A hairline is many times quicker, and does not fade away.
        }
        painter->strokePath(path(), line);
    }
};

} // namespace

CanvasScene::CanvasScene(const Document& document, const Results& results, QObject* parent)
    : QGraphicsScene(-kExtent, -kExtent, 2 * kExtent, 2 * kExtent, parent), m_document(document), m_results(results) {
    setItemIndexMethod(NoIndex);
}

void CanvasScene::present() {
    clear();
    m_sources.clear();
    m_streamInlets.clear();
    m_wires.clear();
    m_parts.clear();
    m_obstacles.clear();
    m_inlets.clear();
    m_outlets.clear();
    m_freeInlets.clear();
    m_nodes.clear();
    m_notes.clear();
    m_bodies.clear();
    m_liftedPaths.clear();
    m_lifted.clear();
    m_stretched.clear();
    m_outputsBox = {};
    m_showsPorts = true;
    m_liftOffset = {};

    const Workload& workload = m_document.shownWorkload();
    const Flows flows(workload);
    for (const Wire& wire : wiresOf(workload)) {
        m_sources[wire.to] = wire.from;
        if (flows.from(wire.from).kind == Flow::Kind::Stream) {
            m_streamInlets.insert(wire.to);
        }
    }
    if (!workload.graph.nodes.empty()) {
        const NodeLooks looks(m_document, m_results);
        const GraphGeometry geometry = geometryOf(workload);
        m_looks = &looks;
        m_outputsBox = toRect(geometry.box);
        m_freeInlets[""] = {Inlet::Kind::GraphOutput, "", workload.graph.outputs.size()};
        addItem(new OutputsItem(m_outputsBox));
        addGraph(workload.graph, geometry, "", 0);
        addWires();
        addFusedOutlines();
        m_looks = nullptr;
    }
    for (const Note& note : notesOf(workload)) {
        addItem(m_notes.emplace_back(new NoteItem(toRect(note.box()), toQt(note.text))));
    }
    m_contentBox = itemsBoundingRect();
}

void CanvasScene::keepPixels() {
    constexpr int kCacheKilobytes = 96 * 1024; // Twice a screen of 4K, and room for the rest of the window.
    QPixmapCache::setCacheLimit(std::max(QPixmapCache::cacheLimit(), kCacheKilobytes));
    for (const Part& part : m_parts) {
        const auto* node = dynamic_cast<const NodeItem*>(part.item);
        if (node == nullptr ? dynamic_cast<const PortItem*>(part.item) != nullptr : !node->look().isContainer) {
            part.item->setCacheMode(QGraphicsItem::DeviceCoordinateCache);
        }
    }
}

void CanvasScene::showPorts(bool areShown) {
    if (std::exchange(m_showsPorts, areShown) == areShown) {
        return;
    }
    for (const Part& part : m_parts) {
        if (dynamic_cast<const PortItem*>(part.item) != nullptr) {
            part.item->setVisible(areShown);
        }
    }
}

void CanvasScene::addPart(const std::string& path, QGraphicsItem* item) {
    addItem(item);
    m_parts.push_back({path, item});
}

void CanvasScene::addWires() {
    const Workload& workload = m_document.shownWorkload();
    const auto copies =
        m_looks->ops().empty() ? std::map<Inlet, WireCopies>() : copiesOnWires(workload, m_looks->ops());
    for (const auto& [to, from] : m_sources) {
        if (!m_outlets.contains(from)) {
            continue;
        }
        QPointF end = centreOf(to);
        if (!m_inlets.contains(to)) {
            const NodeLook* collapsed = lookOf(shownPathOf(workload, to.path));
            end = collapsed == nullptr ? centreOf(from) : collapsed->box.topLeft() + QPointF(0, kCaptureDrop);
        }
        const auto copied = copies.find(to);
        const QPainterPath route = routeWire(centreOf(from), end, m_obstacles);
        m_wires.push_back({{from, to}, new WireItem(route, wirePen(false)), copied != copies.end()});
        addItem(m_wires.back().item);
        if (copied != copies.end()) {
            auto* label = new CopiesItem(route, copied->second.count);
            label->setToolTip(
                tr("%1 between host and device in one call").arg(toQt(formatBytes(copied->second.bytes))));
            addPart(to.path, label);
        }
    }
}

void CanvasScene::addFusedOutlines() {
    const std::vector<FusedGroup> groups = fusedGroups(m_looks->ops());
    for (int number = 0; const FusedGroup& group : groups) {
        std::vector<std::string> members;
        members.reserve(group.nodes.size());
        for (const std::string& path : group.nodes) {
            members.push_back(shownPathOf(m_document.shownWorkload(), path));
        }
        members = outermost(members);
        std::erase_if(members, [this](const std::string& path) { return lookOf(path) == nullptr; });
        QRectF all;
        for (const std::string& path : members) {
            all |= lookOf(path)->box;
        }
        const auto isStranger = [&](const auto& node) {
            return node.second->look().box.intersects(all) &&
                   std::ranges::none_of(members, [&](const std::string& path) {
                       return isWithin(node.first, path) || isWithin(path, node.first);
                   });
        };
        const QString kernels = group.kernels == 1 ? tr("one kernel") : tr("%1 kernels").arg(group.kernels);
        ++number;
        if (std::ranges::any_of(m_nodes, isStranger)) {
            for (const std::string& path : members) {
                addPart(path, new FusedOutlineItem(lookOf(path)->box, tr("fused, group %1").arg(number)));
            }
        } else if (!members.empty()) {
            addPart(members.front(), new FusedOutlineItem(all, tr("fused: %1").arg(kernels)));
        }
    }
}

void CanvasScene::addGraph(const DrawnGraph& graph, const GraphGeometry& geometry, const std::string& path, int depth) {
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
        addNode(graph.nodes[index], geometry.nodes[index], path, depth);
    }
    for (std::size_t index = 0; index < geometry.outputs.size(); ++index) {
        const Inlet inlet{Inlet::Kind::GraphOutput, path, index};
        const bool isSpare = index == graph.outputs.size();
        const std::optional<Wire> wire = wireInto(inlet);
        PortState state = wire ? PortState::Wired : PortState::Missing;
        if (isSpare && index > 0) {
            state = PortState::Spare;
        }
        auto* port = new PortItem(m_inlets[inlet] = toPoint(geometry.outputs[index]), state, {});
        const QString output = tr("Output %1").arg(index) + (wire ? "\n" + m_looks->describe(wire->from) : "");
        port->setToolTip(isSpare ? tr("Drag a wire here to add an output") : plainToolTip(output));
        addPart(path, port);
    }
}

void CanvasScene::addNode(const DrawnNode& node, const NodeGeometry& geometry, const std::string& graphPath,
                          int depth) {
    const std::string path = nodePath(graphPath, node.id);
    auto* item = new NodeItem(m_looks->of(node, geometry, path));
    const NodeLook& look = item->look();
    item->setZValue(look.isContainer ? depth : kCardLayer);
    // A tooltip over the whole of a body would cover the preview of each wire in it.
    if (!look.isContainer || !look.problem.isEmpty()) {
        item->setToolTip(
            plainToolTip((look.formula + "\n" + (look.problem.isEmpty() ? look.type : look.problem)).trimmed()));
    }
    addPart(path, item);
    m_nodes[path] = item;
    m_obstacles.push_back(look.box);
    for (const CaptionedArea& arg : look.args) {
        m_obstacles.push_back(arg.area);
    }

    addInputPorts(node, geometry, path);
    for (std::size_t index = 0; index < geometry.outlets.size(); ++index) {
        addOutlet({graphPath, node.id, static_cast<int>(index)}, geometry.outlets[index]);
    }
    for (std::size_t index = 0; index < geometry.bodies.size(); ++index) {
        addBody(node, geometry, index, path, depth + 1);
    }
}

void CanvasScene::addBody(const DrawnNode& node, const NodeGeometry& geometry, std::size_t index,
                          const std::string& path, int depth) {
    const DrawnGraph& body = node.bodies[index];
    const GraphGeometry& inside = geometry.bodies[index];
    const std::string innerPath = bodyPath(path, body.role);
    const QRectF area = toRect(inside.box);
    m_bodies.push_back(
        {innerPath, area, toPoint(inside.origin), area.adjusted(0, index == 0 ? -kContainerHeaderHeight : 0, 0, 0)});
    addGraph(body, inside, innerPath, depth);
    const std::vector<std::string> args = shownArgs(node, body);
    for (std::size_t arg = 0; arg < args.size(); ++arg) {
        addOutlet({innerPath, args[arg]}, inside.args[arg]);
    }
    for (std::size_t output = 0; output < body.outputs.size(); ++output) {
        // All outputs of a stage's body are parts of its one stream.
        const Position outlet = geometry.outlets[std::min(output, geometry.outlets.size() - 1)];
        const bool isStream = m_streamInlets.contains({Inlet::Kind::GraphOutput, innerPath, output});
        addPart(path, new WireItem(wirePath(toPoint(inside.outputs[output]), toPoint(outlet)), wirePen(isStream)));
    }
}

void CanvasScene::addInputPorts(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path) {
    const std::vector<InputPort> ports = inputPorts(node);
    const bool namesOperands =
        node.bodies.empty() && std::ranges::count(ports, InputPort::Kind::Operand, &InputPort::kind) > 1;
    for (std::size_t index = 0; index < ports.size(); ++index) {
        const InputPort& port = ports[index];
        const Inlet inlet{Inlet::Kind::NodePort, path, index};
        const std::string value = valueText(port.value);
        PortState state = PortState::Missing;
        std::string caption = value.empty() ? port.label : value;
        if (port.kind == InputPort::Kind::Spare) {
            state = PortState::Spare;
        } else if (wireInto(inlet)) {
            state = PortState::Wired;
            caption = namesOperands ? port.label : "";
        } else if (!value.empty() && (!port.reference() || findKey(m_document.workload().params, value) != nullptr)) {
            state = PortState::Constant;
        }
        if (state == PortState::Missing || state == PortState::Spare) {
            m_freeInlets.try_emplace(path, inlet);
        }
        auto* item = new PortItem(m_inlets[inlet] = toPoint(geometry.inlets[index]), state, toQt(caption));
        item->setToolTip(plainToolTip(m_looks->describe(node, port, index, wireInto(inlet))));
        addPart(path, item);
    }
}

void CanvasScene::addOutlet(const Outlet& outlet, Position centre) {
    auto* port = new PortItem(m_outlets[outlet] = toPoint(centre), PortState::Wired, {});
    port->setToolTip(plainToolTip(m_looks->describe(outlet)));
    addPart(nodePath(outlet.graph, outlet.name), port);
}

void CanvasScene::mark(const std::vector<std::string>& selection, const Picked& picked) {
    NameSet selected;
    for (const std::string& path : selection) {
        selected.insert(m_nodes.contains(path) ? path : shownPathOf(m_document.shownWorkload(), path));
    }
    for (const auto& [path, item] : m_nodes) {
        item->mark(selected.contains(path));
    }
    for (const auto& [wire, item, isCopied] : m_wires) {
        item->setPen(wirePen(m_streamInlets.contains(wire.to), wire.to == picked.wire, isCopied));
    }
    for (std::size_t index = 0; index < m_notes.size(); ++index) {
        m_notes[index]->mark(index == picked.note);
    }
    update();
}

bool CanvasScene::isLifted(std::string path) const {
    while (!path.empty() && !m_liftedPaths.contains(path)) {
        path = graphPathOf(path);
    }
    return !path.empty();
}

void CanvasScene::lift(const std::vector<std::string>& paths) {
    m_liftedPaths.insert(paths.begin(), paths.end());
    for (const auto& [path, item] : m_parts) {
        if (isLifted(path)) {
            m_lifted.push_back(item);
        }
    }
    for (const DrawnWire& drawn : m_wires) {
        const bool liftsStart = isLifted(nodePath(drawn.wire.from.graph, drawn.wire.from.name));
        if (liftsStart != isLifted(drawn.wire.to.path)) {
            m_stretched.emplace_back(drawn.item, liftsStart);
        } else if (liftsStart) {
            m_lifted.push_back(drawn.item);
        }
    }
    for (QGraphicsItem* item : m_lifted) {
        item->setZValue(item->zValue() + kLiftedLayers);
    }
}

void CanvasScene::liftNote(std::size_t index) {
    m_lifted.push_back(m_notes.at(index));
}

void CanvasScene::moveLifted(QPointF offset) {
    const QPointF step = offset - std::exchange(m_liftOffset, offset);
    for (QGraphicsItem* item : m_lifted) {
        item->moveBy(step.x(), step.y());
    }
    for (const auto& [item, liftsStart] : m_stretched) {
        const QPointF start = item->path().elementAt(0);
        const QPointF end = item->path().currentPosition();
        item->setPath(liftsStart ? wirePath(start + step, end) : wirePath(start, end + step));
    }
}

const NodeLook* CanvasScene::lookOf(const std::string& path) const {
    const auto node = m_nodes.find(path);
    return node == m_nodes.end() ? nullptr : &node->second->look();
}

std::vector<std::string> CanvasScene::nodesIn(const std::string& graphPath) const {
    std::vector<std::string> paths;
    for (const auto& [path, item] : m_nodes) {
        if (graphPathOf(path) == graphPath) {
            paths.push_back(path);
        }
    }
    return paths;
}

QPointF CanvasScene::centreOf(const Inlet& inlet) const {
    const auto found = m_inlets.find(inlet);
    return found == m_inlets.end() ? QPointF() : found->second;
}

QPointF CanvasScene::centreOf(const Outlet& outlet) const {
    const auto found = m_outlets.find(outlet);
    return found == m_outlets.end() ? QPointF() : found->second;
}

QPainterPath CanvasScene::routeInto(const Inlet& inlet) const {
    const auto drawn = std::ranges::find(m_wires, inlet, [](const DrawnWire& each) { return each.wire.to; });
    return drawn == m_wires.end() ? QPainterPath() : drawn->item->path();
}

std::optional<Inlet> CanvasScene::inletNear(QPointF point, double reach) const {
    return nearest(m_inlets, point, reach);
}

std::optional<Outlet> CanvasScene::outletNear(QPointF point, double reach) const {
    return nearest(m_outlets, point, reach);
}

std::optional<Inlet> CanvasScene::freeInletAt(QPointF point) const {
    const std::optional<std::string> path = m_outputsBox.contains(point) ? "" : nodeAt(point);
    const NodeLook* look = path ? lookOf(*path) : nullptr;
    const auto inlet = path ? m_freeInlets.find(*path) : m_freeInlets.end();
    // Wires cross containers on their way to the nodes inside.
    if (inlet == m_freeInlets.end() || (look != nullptr && look->isContainer)) {
        return std::nullopt;
    }
    return inlet->second;
}

std::optional<Wire> CanvasScene::wireNear(QPointF point, double reach) const {
    QPainterPathStroker stroker;
    stroker.setWidth(2 * reach);
    for (const DrawnWire& drawn : m_wires) {
        if (drawn.item->boundingRect().adjusted(-reach, -reach, reach, reach).contains(point) &&
            stroker.createStroke(drawn.item->path()).contains(point)) {
            return drawn.wire;
        }
    }
    return std::nullopt;
}

std::optional<Wire> CanvasScene::wireInto(const Inlet& inlet) const {
    const auto source = m_sources.find(inlet);
    return source == m_sources.end() ? std::nullopt : std::optional(Wire{source->second, inlet});
}

std::optional<std::string> CanvasScene::nodeAt(QPointF point) const {
    const Part* topmost = nullptr;
    for (const Part& part : m_parts) {
        const bool isAbove = topmost == nullptr || part.item->zValue() >= topmost->item->zValue();
        if (isAbove && part.item->boundingRect().contains(point)) {
            const auto* node = dynamic_cast<const NodeItem*>(part.item);
            topmost = node != nullptr && node->look().box.contains(point) ? &part : topmost;
        }
    }
    return topmost == nullptr ? std::nullopt : std::optional(topmost->path);
}

bool CanvasScene::hasCardAt(QPointF point) const {
    const std::optional<std::string> path = nodeAt(point);
    return (path && !lookOf(*path)->isContainer) || m_outputsBox.contains(point) || noteAt(point);
}

std::optional<std::size_t> CanvasScene::noteAt(QPointF point) const {
    for (std::size_t index = m_notes.size(); index-- > 0;) {
        if (m_notes[index]->box().contains(point)) {
            return index;
        }
    }
    return std::nullopt;
}

CanvasScene::Body CanvasScene::bodyAt(QPointF point) const {
    Body found;
    for (const Body& body : m_bodies) {
        if (body.reach.contains(point) && !isLifted(body.path)) {
            found = body;
        }
    }
    return found;
}

CanvasScene::Body CanvasScene::bodyOf(const std::string& graphPath) const {
    const auto body = std::ranges::find(m_bodies, graphPath, &Body::path);
    return body == m_bodies.end() ? Body{} : *body;
}

CanvasScene::Spot CanvasScene::spotAt(QPointF point) const {
    Spot spot{"", {point.x(), point.y()}};
    for (const Body& body : m_bodies) {
        if (body.area.contains(point)) {
            spot = {body.path, {point.x() - body.origin.x(), point.y() - body.origin.y()}};
        }
    }
    return spot;
}

} // namespace opscope::views
