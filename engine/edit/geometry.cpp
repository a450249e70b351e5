#include "engine/edit/geometry.h"

#include "engine/edit/captions.h"
#include "engine/edit/flows.h"
#include "engine/edit/looks.h"
#include "engine/edit/names.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/wires.h"

#include <algorithm>

namespace opscope {
namespace {

constexpr double kLetterWidth = 6.7;
constexpr double kTextMargins = 30;
constexpr double kWidestCard = 340;
constexpr double kNarrowestContainer = 340;
constexpr double kWidestHeader = 560;
/// Room in a header for the device's badge.
constexpr double kBadgeWidth = 56;
/// Room for a stream's type, by the parts of its elements.
constexpr double kStreamTypeWidth = 116;
constexpr double kPartTypeWidth = 84;
constexpr double kPortPitch = 24;
constexpr double kBodyMargin = 16;
constexpr double kBranchHeaderHeight = 24;
/// Room for a wire between a body's ports and its nodes.
constexpr double kGutter = 40;
constexpr double kOutputInset = 26;
constexpr double kOutputsCardWidth = 76;

double textWidth(const std::string& text) {
    return (static_cast<double>(text.size()) * kLetterWidth) + kTextMargins;
}

void shift(std::vector<Position>& points, Position by) {
    for (Position& point : points) {
        point = {point.x + by.x, point.y + by.y};
    }
}

void shift(GraphGeometry& graph, Position by);

void shift(NodeGeometry& node, Position by) {
    node.box.x += by.x;
    node.box.y += by.y;
    shift(node.inlets, by);
    shift(node.outlets, by);
    for (GraphGeometry& body : node.bodies) {
        shift(body, by);
    }
}

void shift(GraphGeometry& graph, Position by) {
    graph.box.x += by.x;
    graph.box.y += by.y;
    graph.origin = {graph.origin.x + by.x, graph.origin.y + by.y};
    shift(graph.args, by);
    shift(graph.outputs, by);
    for (NodeGeometry& node : graph.nodes) {
        shift(node, by);
    }
}

/// Adds a port to a column, level with the other end of its wire if the ports above leave room.
void stackPort(std::vector<Position>& column, double x, std::optional<double> wantedY, double firstY) {
    const double y = column.empty() ? wantedY.value_or(firstY)
                                    : std::max(column.back().y + kPortPitch, wantedY.value_or(column.back().y));
    column.push_back({x, y});
}

std::optional<double> firstReaderY(const DrawnGraph& graph, const GraphGeometry& geometry, const std::string& name) {
    for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
        const std::vector<InputPort> ports = inputPorts(graph.nodes[index]);
        const auto port = std::ranges::find(ports, std::optional(Reference{name}), &InputPort::reference);
        if (port != ports.end()) {
            return geometry.nodes[index].inlets[static_cast<std::size_t>(port - ports.begin())].y;
        }
    }
    return std::nullopt;
}

std::optional<double> sourceY(const DrawnGraph& graph, const GraphGeometry& geometry, const std::string& text) {
    const std::optional<Reference> reference = parseReference(text);
    for (std::size_t index = 0; reference && index < graph.nodes.size(); ++index) {
        const std::vector<Position>& outlets = geometry.nodes[index].outlets;
        if (graph.nodes[index].id == reference->name && static_cast<std::size_t>(reference->output) < outlets.size()) {
            return outlets[static_cast<std::size_t>(reference->output)].y;
        }
    }
    return std::nullopt;
}

GraphGeometry nodesOf(const DrawnGraph& graph, const Flows& flows) {
    GraphGeometry geometry;
    for (const DrawnNode& node : graph.nodes) {
        geometry.nodes.push_back(geometryOf(node, flows));
    }
    return geometry;
}

/// With the top left corner of the body's box at (0, 0).
GraphGeometry bodyGeometry(const DrawnNode& owner, const DrawnGraph& body, const Flows& flows) {
    GraphGeometry geometry = nodesOf(body, flows);
    const std::vector<std::string> args = shownArgs(owner, body);
    double argsWidth = 0;
    for (const std::string& arg : args) {
        argsWidth = std::max(argsWidth, textWidth(arg));
    }
    for (const std::string& arg : args) {
        stackPort(geometry.args, -kGutter, firstReaderY(body, geometry, arg), kCardHeight / 2);
    }
    for (const std::string& output : body.outputs) {
        stackPort(geometry.outputs, 0, sourceY(body, geometry, output), kCardHeight / 2);
    }
    stackPort(geometry.outputs, 0, std::nullopt, kCardHeight / 2);

    double right = kNarrowestCard;
    double bottom = std::max(kCardHeight, geometry.outputs.back().y);
    for (const NodeGeometry& node : geometry.nodes) {
        right = std::max(right, node.box.right());
        bottom = std::max(bottom, node.box.bottom());
    }
    const Position inset{argsWidth + kGutter, body.role == "body" ? 0 : kBranchHeaderHeight};
    shift(geometry, inset);
    geometry.box = {0, 0, inset.x + right + kGutter + kOutputInset, inset.y + bottom + kBodyMargin};
    if (!geometry.args.empty()) {
        geometry.box.height = std::max(geometry.box.height, geometry.args.back().y + kPortPitch);
    }
    return geometry;
}

NodeGeometry containerGeometry(const DrawnNode& node, const std::vector<InputPort>& ports, const Flows& flows) {
    NodeGeometry geometry{.box = {0, 0, kNarrowestContainer, kContainerHeaderHeight}};
    if (!isOfKind(node, OpKind::Control)) {
        const double header = textWidth(node.id + "  " + nodeText(node)) + kBadgeWidth;
        geometry.box.width = std::clamp(header, kNarrowestContainer, kWidestHeader);
    }
    for (const DrawnGraph& body : node.bodies) {
        GraphGeometry& placed = geometry.bodies.emplace_back(bodyGeometry(node, body, flows));
        shift(placed, {0, geometry.box.height});
        geometry.box.width = std::max(geometry.box.width, placed.box.width);
        geometry.box.height = placed.box.bottom();
    }
    for (GraphGeometry& body : geometry.bodies) {
        body.box.width = geometry.box.width;
        shift(body.outputs, {geometry.box.width - kOutputInset - body.origin.x, 0});
    }
    const GraphGeometry& first = geometry.bodies.front();
    for (std::size_t index = 0; index < ports.size(); ++index) {
        const std::optional<std::size_t> arg = argFedBy(node, index);
        std::optional<double> wantedY;
        if (ports[index].kind == InputPort::Kind::Spare && takesElements(node) && !first.args.empty()) {
            wantedY = first.args.back().y + kPortPitch; // Beside a part, it would seem to feed that.
        } else if (arg) {
            wantedY = first.args[*arg].y;
        }
        stackPort(geometry.inlets, 0, wantedY, kContainerHeaderHeight / 2);
        geometry.box.height = std::max(geometry.box.height, geometry.inlets.back().y + kBodyMargin);
    }
    for (std::size_t index = 0; index < flows.outputCount(node); ++index) {
        stackPort(geometry.outlets, geometry.box.width,
                  index < first.outputs.size() ? std::optional(first.outputs[index].y) : std::nullopt, 0);
    }
    return geometry;
}

NodeGeometry cardGeometry(const DrawnNode& node, const std::vector<InputPort>& ports, const Flows& flows) {
    // The spare port hangs below the others, so that a lone wire meets the middle of the card.
    const bool hasSpare = ports.size() > 1 && ports.back().kind == InputPort::Kind::Spare;
    const double span = kPortPitch * std::max(0.0, static_cast<double>(ports.size()) - (hasSpare ? 2 : 1));
    NodeGeometry geometry;
    const std::size_t outputs = flows.outputCount(node);
    const double outputSpan = kPortPitch * static_cast<double>(outputs - 1);
    const double typeWidth = outputs > 1
                                 ? kTextMargins + (kPartTypeWidth * static_cast<double>(outputs))
                                 : kStreamTypeWidth + (kPartTypeWidth * static_cast<double>(flows.partCount(node)));
    geometry.box.width = std::clamp(std::max(textWidth(nodeText(node)), typeWidth), kNarrowestCard, kWidestCard);
    geometry.box.height = std::max({kCardHeight, span + (3 * kPortPitch), outputSpan + kPortPitch});
    for (std::size_t index = 0; index < ports.size(); ++index) {
        stackPort(geometry.inlets, 0, std::nullopt, (geometry.box.height - span) / 2);
    }
    for (std::size_t index = 0; index < outputs; ++index) {
        stackPort(geometry.outlets, geometry.box.width, std::nullopt, (geometry.box.height - outputSpan) / 2);
    }
    return geometry;
}

} // namespace

NodeGeometry geometryOf(const DrawnNode& node, const Flows& flows) {
    const std::vector<InputPort> ports = inputPorts(node);
    NodeGeometry geometry = node.bodies.empty() || isCollapsed(node) ? cardGeometry(node, ports, flows)
                                                                     : containerGeometry(node, ports, flows);
    shift(geometry, node.pos.value_or(Position{}));
    return geometry;
}

GraphGeometry geometryOf(const Workload& workload) {
    GraphGeometry geometry = nodesOf(workload.graph, Flows(workload));
    double x = 0;
    double firstY = kCardHeight / 2;
    if (!geometry.nodes.empty()) {
        const NodeGeometry& last =
            *std::ranges::max_element(geometry.nodes, {}, [](const NodeGeometry& node) { return node.box.right(); });
        x = last.box.right() + kGutter;
        firstY = last.outlets.front().y;
    }
    if (!workload.graph.outputs.empty()) {
        firstY = sourceY(workload.graph, geometry, workload.graph.outputs.front()).value_or(firstY);
    }
    for (std::size_t index = 0; index <= workload.graph.outputs.size(); ++index) {
        stackPort(geometry.outputs, x, std::nullopt, firstY);
    }
    geometry.box = {x, firstY - kBodyMargin, kOutputsCardWidth, geometry.outputs.back().y - firstY + (2 * kBodyMargin)};
    return geometry;
}

} // namespace opscope
