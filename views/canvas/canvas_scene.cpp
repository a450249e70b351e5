#include "views/canvas/canvas_scene.h"

#include "engine/analysis/scaling.h"
#include "engine/analysis/wire_copies.h"
#include "engine/edit/flows.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/wire_routes.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QGraphicsPathItem>
#include <QPen>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr double kArgHeight = 20;
/// A const can hold a whole table.
constexpr int kMostFormulaLetters = 500;
/// The canvas is this large, so that it can be panned freely.
constexpr double kExtent = 1e6;

QPointF toPoint(Position position) {
    return {position.x, position.y};
}

QRectF toRect(const Box& box) {
    return {box.x, box.y, box.width, box.height};
}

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

QString countText(std::int64_t count, const char* one, const char* several) {
    return " · " + toQt(groupedDigits(count)) + " " + QObject::tr(count == 1 ? one : several);
}

QString costText(const NodeCost& cost, bool isContainer) {
    if (!cost.share) {
        return cost.reason.empty() ? QObject::tr("not timed on its own") : toQt(cost.reason);
    }
    const QString share = percentText(*cost.share);
    const CallCounts& counts = cost.counts;
    // Dispatch and allocation belong to the call as a whole, so even the outermost container has only a part.
    if (isContainer) {
        return QObject::tr("its ops: %1").arg(share) +
               (counts.syncs > 0 ? countText(counts.syncs, "sync", "syncs") : QObject::tr(" of the time"));
    }
    if (counts.launches > 0) {
        return share + countText(counts.launches, "launch", "launches");
    }
    return share + (counts.kernels > 0 ? countText(counts.kernels, "kernel", "kernels") : QObject::tr(" of the time"));
}

QString unmeasuredText(const DrawnNode& node, const std::string& path, bool isMeasured) {
    const bool isSource =
        isOfKind(node, OpKind::Source) || isOfKind(node, OpKind::Constant) || isOfKind(node, OpKind::FileSource);
    if (isSource && graphPathOf(path).empty()) {
        return QObject::tr("made before the clock starts");
    }
    if (!node.bodies.empty()) {
        return {};
    }
    return isMeasured ? QObject::tr("no op of its own ran") : QObject::tr("not measured yet");
}

QString spareHint(const DrawnNode& node) {
    if (isReader(node)) {
        return QObject::tr("Drag a path here to read that file instead");
    }
    if (isOp(node, OpCode::MapSpec)) {
        return QObject::tr("Drag a wire here to add it to the spec");
    }
    return isOp(node, OpCode::DataRange) ? QObject::tr("Drag a wire here to give a start")
                                         : QObject::tr("Drag a wire here to add an input");
}

std::set<Inlet> streamInlets(const Workload& workload, const std::vector<Wire>& wires) {
    const Flows flows(workload);
    std::set<Inlet> inlets;
    for (const Wire& wire : wires) {
        if (flows.from(wire.from).kind == Flow::Kind::Stream) {
            inlets.insert(wire.to);
        }
    }
    return inlets;
}

} // namespace

CanvasScene::CanvasScene(const Document& document, const Results& results, QObject* parent)
    : QGraphicsScene(-kExtent, -kExtent, 2 * kExtent, 2 * kExtent, parent), m_document(document), m_results(results) {
    setItemIndexMethod(NoIndex);
}

void CanvasScene::present(const Workload& workload, const std::optional<Inlet>& selectedWire) {
    clear();
    m_inlets.clear();
    m_outlets.clear();
    m_freeInlets.clear();
    m_nodes.clear();
    m_bodies.clear();
    m_obstacles.clear();
    m_routes.clear();
    m_contentBox = m_outputsBox = {};
    m_wires = wiresOf(workload);
    m_streamInlets = streamInlets(workload, m_wires);
    m_unused = unusedNodes(workload);
    m_isMeasured = !m_results.ops().empty() && m_results.describes(workload);
    if (workload.graph.nodes.empty()) {
        return;
    }
    const GraphGeometry geometry = geometryOf(workload);
    m_outputsBox = toRect(geometry.box);
    m_freeInlets[""] = {Inlet::Kind::GraphOutput, "", workload.graph.outputs.size()};
    addItem(new OutputsItem(m_outputsBox));
    addGraph(workload.graph, geometry, "", 0);
    addWires(workload, selectedWire);
    m_contentBox = itemsBoundingRect();
}

void CanvasScene::addWires(const Workload& workload, const std::optional<Inlet>& selectedWire) {
    const auto copies = m_isMeasured ? copiesOnWires(workload, m_results.ops()) : std::map<Inlet, WireCopies>();
    for (const Wire& wire : m_wires) {
        const auto copied = copies.find(wire.to);
        m_routes.push_back(routeWire(centreOf(wire.from), centreOf(wire.to), m_obstacles));
        addLink(m_routes.back(),
                wirePen(m_streamInlets.contains(wire.to), wire.to == selectedWire, copied != copies.end()));
        if (copied != copies.end()) {
            auto* label = new CopiesItem(m_routes.back(), copied->second.count);
            label->setToolTip(
                tr("%1 between host and device in one call").arg(toQt(formatBytes(copied->second.bytes))));
            addItem(label);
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
        PortState state = wireInto(inlet) ? PortState::Wired : PortState::Missing;
        if (isSpare && index > 0) {
            state = PortState::Spare;
        }
        auto* port = new PortItem(m_inlets[inlet] = toPoint(geometry.outputs[index]), state, {});
        port->setToolTip(isSpare ? tr("Drag a wire here to add an output") : tr("Output %1").arg(index));
        addItem(port);
    }
}

void CanvasScene::addNode(const DrawnNode& node, const NodeGeometry& geometry, const std::string& graphPath,
                          int depth) {
    const std::string path = nodePath(graphPath, node.id);
    auto* item = new NodeItem(lookFor(node, geometry, path));
    const NodeLook& look = item->look();
    item->setZValue(look.isContainer ? depth : kCardLayer);
    item->setToolTip(
        plainToolTip((look.formula + "\n" + (look.problem.isEmpty() ? look.type : look.problem)).trimmed()));
    addItem(item);
    m_nodes[path] = item;
    m_obstacles.push_back(look.box);
    for (const CaptionedArea& arg : look.args) {
        m_obstacles.push_back(arg.area);
    }

    addInputPorts(node, geometry, path);
    for (std::size_t index = 0; index < geometry.outlets.size(); ++index) {
        addOutlet({graphPath, node.id, static_cast<int>(index)}, geometry.outlets[index], look.type);
    }
    for (std::size_t index = 0; index < node.bodies.size(); ++index) {
        const DrawnGraph& body = node.bodies[index];
        const GraphGeometry& inside = geometry.bodies[index];
        m_bodies.push_back({bodyPath(path, body.role), toRect(inside.box), toPoint(inside.origin)});
        const std::string innerPath = bodyPath(path, body.role);
        addGraph(body, inside, innerPath, depth + 1);
        const std::vector<std::string> args = shownArgs(node, body);
        for (std::size_t arg = 0; arg < args.size(); ++arg) {
            addOutlet({innerPath, args[arg]}, inside.args[arg], m_document.typeAt(nodePath(innerPath, args[arg])));
        }
        for (std::size_t output = 0; output < body.outputs.size(); ++output) {
            // All outputs of a stage's body are parts of its one stream.
            const Position outlet = geometry.outlets[std::min(output, geometry.outlets.size() - 1)];
            const bool isStream = m_streamInlets.contains({Inlet::Kind::GraphOutput, innerPath, output});
            addLink(wirePath(toPoint(inside.outputs[output]), toPoint(outlet)), wirePen(isStream));
        }
    }
}

NodeLook CanvasScene::lookFor(const DrawnNode& node, const NodeGeometry& geometry, const std::string& path) const {
    NodeLook look{.box = toRect(geometry.box),
                  .title = toQt(node.label.empty() ? node.id : node.label),
                  .op = toQt(node.label.empty() ? node.op : node.id),
                  .formula = toQt(nodeText(node)).left(kMostFormulaLetters),
                  .type = m_document.typeAt(path),
                  .problem = m_document.problemAt(path),
                  .footer =
                      m_unused.contains(path) ? tr("not wired to an output") : unmeasuredText(node, path, m_isMeasured),
                  .isSelected = m_document.isSelected(path),
                  .isContainer = !node.bodies.empty()};
    if (const NodeCost* cost = m_isMeasured ? m_results.costOf(path) : nullptr) {
        look.device = toQt(cost->device);
        look.footer = costText(*cost, look.isContainer);
        look.share = cost->share;
        look.shareColour = strategyColour(m_results.point()->strategy);
    }
    for (std::size_t index = 0; index < node.bodies.size(); ++index) {
        const DrawnGraph& body = node.bodies[index];
        const GraphGeometry& inside = geometry.bodies[index];
        if (node.bodies.size() > 1) {
            look.branches.push_back({toRect(inside.box), toQt(body.role)});
        }
        const std::vector<std::string> args = shownArgs(node, body);
        for (std::size_t arg = 0; arg < args.size(); ++arg) {
            const Position end = inside.args[arg];
            look.args.push_back(
                {QRectF(inside.box.x, end.y - (kArgHeight / 2), end.x - inside.box.x, kArgHeight), toQt(args[arg])});
        }
    }
    return look;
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
        item->setToolTip(state == PortState::Spare ? spareHint(node) : plainToolTip(toQt(port.label)));
        addItem(item);
    }
}

void CanvasScene::addOutlet(const Outlet& outlet, Position centre, const QString& type) {
    auto* port = new PortItem(m_outlets[outlet] = toPoint(centre), PortState::Wired, {});
    const QString name = toQt(outlet.name) + (outlet.output > 0 ? QString(".%1").arg(outlet.output) : QString());
    port->setToolTip(plainToolTip((name + "\n" + type).trimmed()));
    addItem(port);
}

void CanvasScene::addLink(const QPainterPath& route, const QPen& pen) {
    addPath(route, pen)->setZValue(kWireLayer);
}

const NodeLook* CanvasScene::lookOf(const std::string& path) const {
    const auto node = m_nodes.find(path);
    return node == m_nodes.end() ? nullptr : &node->second->look();
}

QPointF CanvasScene::centreOf(const Inlet& inlet) const {
    const auto found = m_inlets.find(inlet);
    return found == m_inlets.end() ? QPointF() : found->second;
}

QPointF CanvasScene::centreOf(const Outlet& outlet) const {
    const auto found = m_outlets.find(outlet);
    return found == m_outlets.end() ? QPointF() : found->second;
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
    for (std::size_t index = 0; index < m_routes.size(); ++index) {
        if (stroker.createStroke(m_routes[index]).contains(point)) {
            return m_wires[index];
        }
    }
    return std::nullopt;
}

std::optional<Wire> CanvasScene::wireInto(const Inlet& inlet) const {
    const auto wire = std::ranges::find(m_wires, inlet, &Wire::to);
    return wire == m_wires.end() ? std::nullopt : std::optional(*wire);
}

std::optional<std::string> CanvasScene::nodeAt(QPointF point) const {
    for (const QGraphicsItem* item : items(point)) {
        const auto node = std::ranges::find_if(m_nodes, [item](const auto& entry) { return entry.second == item; });
        if (node != m_nodes.end()) {
            return node->first;
        }
    }
    return std::nullopt;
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
