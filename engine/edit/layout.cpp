#include "engine/edit/layout.h"

#include "engine/edit/flows.h"
#include "engine/edit/geometry.h"
#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/edit/wires.h"

#include <algorithm>
#include <limits>
#include <map>

namespace opscope {
namespace {

void moveBy(DrawnNode& node, Position by) {
    const Position old = node.pos.value_or(Position{});
    node.pos = {old.x + by.x, old.y + by.y};
}

/// Keeps the positions inside bodies at 0 or more, by moving a container's corner instead.
void growBodies(DrawnGraph& graph) {
    for (DrawnNode& owner : graph.nodes) {
        for (DrawnGraph& body : owner.bodies) {
            growBodies(body);
            Position least;
            for (const DrawnNode& node : body.nodes) {
                const Position position = node.pos.value_or(Position{});
                least = {std::min(least.x, position.x), std::min(least.y, position.y)};
            }
            for (DrawnNode& node : body.nodes) {
                moveBy(node, {-least.x, -least.y});
            }
            moveBy(owner, least);
        }
    }
}

using Column = std::vector<DrawnNode*>;

/// Each node stands one column past the last node that it reads. A cycle is cut where it is first met.
std::vector<Column> columnsOf(Column waiting) {
    std::map<const DrawnNode*, NameSet> reads;
    for (const DrawnNode* node : waiting) {
        reads[node] = namesReadBy(*node);
    }
    std::vector<Column> columns;
    while (!waiting.empty()) {
        NameSet pending;
        for (const DrawnNode* node : waiting) {
            pending.insert(node->id);
        }
        const auto blocked = std::ranges::stable_partition(waiting, [&](const DrawnNode* node) {
            return std::ranges::none_of(reads[node], [&](const std::string& name) { return pending.contains(name); });
        });
        const auto end = std::max(blocked.begin(), waiting.begin() + 1);
        columns.emplace_back(waiting.begin(), end);
        waiting.erase(waiting.begin(), end);
    }
    return columns;
}

using PlacedNodes = std::map<std::string, NodeGeometry>;

/// The y at which the node's first wire from a placed node runs level.
std::optional<double> levelY(const DrawnNode& node, const PlacedNodes& placed, const Flows& flows) {
    const std::vector<InputPort> ports = inputPorts(node);
    for (std::size_t index = 0; index < ports.size(); ++index) {
        const std::optional<Reference> reference = ports[index].reference();
        const auto source = reference ? placed.find(reference->name) : placed.end();
        if (reference && source != placed.end()) {
            const std::vector<Position>& outlets = source->second.outlets;
            const std::size_t output = std::min(static_cast<std::size_t>(reference->output), outlets.size() - 1);
            return outlets[output].y - geometryOf(node, flows).inlets[index].y;
        }
    }
    return std::nullopt;
}

/// Returns the column's right edge.
double placeColumn(const Column& column, double x, PlacedNodes& placed, const Flows& flows) {
    constexpr double kAnywhere = std::numeric_limits<double>::max();
    std::multimap<double, DrawnNode*> byHeight;
    for (DrawnNode* node : column) {
        byHeight.emplace(levelY(*node, placed, flows).value_or(kAnywhere), node);
    }
    double right = x;
    double freeY = byHeight.begin()->first == kAnywhere ? 0 : byHeight.begin()->first;
    for (const auto& [wantedY, node] : byHeight) {
        node->pos = {x, wantedY == kAnywhere ? freeY : std::max(freeY, wantedY)};
        const Box box = (placed[node->id] = geometryOf(*node, flows)).box;
        freeY = box.bottom() + kRowGap;
        right = std::max(right, box.right());
    }
    return right;
}

void placeGraph(DrawnGraph& graph, const Flows& flows) {
    Column unplaced;
    double freeY = 0;
    for (DrawnNode& node : graph.nodes) {
        for (DrawnGraph& body : node.bodies) {
            placeGraph(body, flows);
        }
        if (node.pos) {
            freeY = std::max(freeY, geometryOf(node, flows).box.bottom() + kRowGap);
        } else {
            unplaced.push_back(&node);
        }
    }
    PlacedNodes placed;
    double x = 0;
    for (const Column& column : columnsOf(unplaced)) {
        x = placeColumn(column, x, placed, flows) + kColumnGap;
    }
    double top = 0;
    for (const auto& [id, geometry] : placed) {
        top = std::min(top, geometry.box.y);
    }
    for (DrawnNode* node : unplaced) {
        moveBy(*node, {0, freeY - top});
    }
}

void forgetPositions(DrawnGraph& graph) {
    for (DrawnNode& node : graph.nodes) {
        node.pos.reset();
        std::ranges::for_each(node.bodies, forgetPositions);
    }
}

/// Everything on one side moves together, so that no new overlap arises there.
void pushAside(DrawnGraph& graph, const Box& old, const Box& grown, const Flows& flows) {
    const Box reach{grown.x, grown.y, grown.width + (kColumnGap / 2), grown.height};
    Position push;
    for (const DrawnNode& node : graph.nodes) {
        const Box box = geometryOf(node, flows).box;
        if (box.overlaps(reach) && box.x >= old.right()) {
            push.x = std::max(0.0, grown.right() - old.right());
        } else if (box.overlaps(grown) && box.y >= old.bottom()) {
            push.y = std::max(0.0, grown.bottom() - old.bottom());
        }
    }
    for (DrawnNode& node : graph.nodes) {
        const Position position = node.pos.value_or(Position{});
        const bool isBeside = position.x >= old.right();
        moveBy(node, {isBeside ? push.x : 0, !isBeside && position.y >= old.bottom() ? push.y : 0});
    }
}

void makeRoomIn(const DrawnGraph& before, DrawnGraph& after, const Flows& oldFlows, const Flows& flows) {
    for (DrawnNode& node : after.nodes) {
        const DrawnNode* old = findChild(before, node.id);
        if (old == nullptr) {
            continue;
        }
        for (std::size_t index = 0; index < std::min(old->bodies.size(), node.bodies.size()); ++index) {
            makeRoomIn(old->bodies[index], node.bodies[index], oldFlows, flows);
        }
        const Box oldBox = geometryOf(*old, oldFlows).box;
        const Box box = geometryOf(node, flows).box;
        if (box.width > oldBox.width || box.height > oldBox.height) {
            pushAside(after, {box.x, box.y, oldBox.width, oldBox.height}, box, flows);
        }
    }
}

} // namespace

void placeNodes(Workload& workload) {
    placeGraph(workload.graph, Flows(workload));
    growBodies(workload.graph);
}

void tidyLayout(Workload& workload) {
    forgetPositions(workload.graph);
    placeNodes(workload);
}

void moveNodes(Workload& workload, const std::vector<std::string>& paths, Position by) {
    for (const std::string& path : paths) {
        const auto carriesIt = [&](const std::string& other) { return other != path && isWithin(path, other); };
        if (std::ranges::none_of(paths, carriesIt)) {
            moveBy(nodeAt(workload, path), by);
        }
    }
    growBodies(workload.graph);
}

void makeRoom(const Workload& before, Workload& after) {
    makeRoomIn(before.graph, after.graph, Flows(before), Flows(after));
}

void moveClearOfOthers(Workload& workload, std::string_view path) {
    DrawnNode& node = nodeAt(workload, path);
    const Flows flows(workload);
    std::vector<Box> others;
    for (const DrawnNode& other : graphAt(workload, graphPathOf(path)).nodes) {
        if (&other != &node) {
            others.push_back(geometryOf(other, flows).box);
        }
    }
    std::ranges::sort(others, {}, &Box::y);
    for (const Box& other : others) {
        if (const Box box = geometryOf(node, flows).box; box.overlaps(other)) {
            moveBy(node, {0, other.bottom() + kRowGap - box.y});
        }
    }
}

Position freePosition(const Workload& workload, std::string_view graphPath) {
    const Flows flows(workload);
    std::optional<Position> position;
    for (const DrawnNode& node : findGraph(workload, graphPath)->nodes) {
        const NodeGeometry geometry = geometryOf(node, flows);
        if (!position || geometry.box.right() + kColumnGap > position->x) {
            position = {geometry.box.right() + kColumnGap, geometry.outlets.front().y - (kCardHeight / 2)};
        }
    }
    return position.value_or(Position{});
}

} // namespace opscope
