#include "engine/edit/layout.h"

#include "engine/edit/flows.h"
#include "engine/edit/looks.h"
#include "engine/edit/names.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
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
void pushAside(DrawnGraph& graph, const NameSet& ids, const Box& old, const Box& grown, const Flows& flows) {
    const Box reach{grown.x, grown.y, grown.width + (kColumnGap / 2), grown.height};
    Position push;
    double lift = 0;
    for (const DrawnNode& node : graph.nodes) {
        const Box box = ids.contains(node.id) ? Box{} : geometryOf(node, flows).box;
        if (box.width == 0) {
            continue;
        }
        if (box.overlaps(reach) && box.x >= old.right()) {
            push.x = std::max(0.0, grown.right() - old.right());
        } else if (box.overlaps(grown) && box.y >= old.bottom()) {
            push.y = std::max(0.0, grown.bottom() - old.bottom());
        } else if (box.overlaps(grown) && box.bottom() <= old.y) {
            lift = old.y - grown.y;
        }
    }
    for (DrawnNode& node : graph.nodes) {
        const Position position = node.pos.value_or(Position{});
        if (ids.contains(node.id)) {
            continue;
        }
        if (position.x >= old.right()) {
            moveBy(node, {push.x, 0});
        } else if (position.y >= old.bottom() || position.y < old.y) {
            moveBy(node, {0, position.y < old.y ? -lift : push.y});
        }
    }
}

std::size_t overlapsIn(const DrawnGraph& graph, const Flows& flows) {
    std::vector<Box> boxes;
    std::size_t count = 0;
    for (const DrawnNode& node : graph.nodes) {
        const Box box = geometryOf(node, flows).box;
        count += static_cast<std::size_t>(
            std::ranges::count_if(boxes, [&](const Box& other) { return box.overlaps(other); }));
        boxes.push_back(box);
    }
    return count;
}

/// The reverse of pushAside(), unless nodes would then cover each other.
void closeIn(DrawnGraph& graph, const Box& old, const Box& shrunk, const Flows& flows) {
    std::vector<DrawnNode*> beside;
    for (DrawnNode& node : graph.nodes) {
        if (node.pos && node.pos->x >= old.right()) {
            beside.push_back(&node);
        }
    }
    const auto shift = [&](double x) {
        std::ranges::for_each(beside, [x](DrawnNode* node) { moveBy(*node, {x, 0}); });
    };
    const std::size_t before = overlapsIn(graph, flows);
    shift(shrunk.right() - old.right());
    if (overlapsIn(graph, flows) > before) {
        shift(old.right() - shrunk.right());
    }
}

void placeNotes(Workload& workload) {
    std::vector<Note> notes = notesOf(workload);
    double x = 0;
    for (std::size_t index = 0; index < notes.size(); ++index) {
        notes[index].pos = {x, -kRowGap - notes[index].box().height};
        x = notes[index].box().right() + kRowGap;
        setNote(workload, index, notes[index]);
    }
}

Position freePositionAmong(const DrawnGraph& graph, const NameSet& ignored, const Flows& flows) {
    std::optional<Position> position;
    for (const DrawnNode& node : graph.nodes) {
        const NodeGeometry geometry = geometryOf(node, flows);
        if (!ignored.contains(node.id) && (!position || geometry.box.right() + kColumnGap > position->x)) {
            position = {geometry.box.right() + kColumnGap, geometry.outlets.front().y - (kCardHeight / 2)};
        }
    }
    return position.value_or(Position{});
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
            pushAside(after, {node.id}, {box.x, box.y, oldBox.width, oldBox.height}, box, flows);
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
    placeNotes(workload);
}

void moveNodes(Workload& workload, const std::vector<std::string>& paths, Position by) {
    for (const std::string& path : outermost(paths)) {
        moveBy(nodeAt(workload, path), by);
    }
    growBodies(workload.graph);
}

void makeRoom(const Workload& before, Workload& after) {
    makeRoomIn(before.graph, after.graph, Flows(before), Flows(after));
}

void makeRoomRound(Workload& workload, const Siblings& nodes, const Box& old) {
    pushAside(graphAt(workload, nodes.graph), nodes.ids, old, boxRound(workload, nodes), Flows(workload));
    growBodies(workload.graph);
}

void settleNodes(Workload& workload, const Siblings& nodes, std::optional<Position> corner) {
    DrawnGraph& graph = graphAt(workload, nodes.graph);
    const Flows flows(workload);
    std::vector<Box> others;
    for (const DrawnNode& other : graph.nodes) {
        if (!nodes.ids.contains(other.id)) {
            others.push_back(geometryOf(other, flows).box);
        }
    }
    std::ranges::sort(others, {}, &Box::y);
    const Box old = boxRound(workload, nodes);
    const Position wanted = corner ? *corner : freePositionAmong(graph, nodes.ids, flows);
    Box box{wanted.x, wanted.y, old.width, old.height};
    for (const Box& other : others) {
        box.y = box.overlaps(other) ? other.bottom() + kRowGap : box.y;
    }
    moveNodes(workload, nodes.paths(), {box.x - old.x, box.y - old.y});
}

void setCollapsed(Workload& workload, const std::string& path, bool collapses) {
    const Workload before = workload;
    DrawnNode& node = nodeAt(workload, path);
    const Flows flows(workload);
    const Box old = geometryOf(node, flows).box;
    if (collapses && !node.bodies.empty()) {
        setKey(node.attributes, kCollapsedKey, true);
        closeIn(graphAt(workload, graphPathOf(path)), old, geometryOf(node, flows).box, flows);
    } else {
        eraseKey(node.attributes, kCollapsedKey);
        makeRoom(before, workload);
    }
}

Box boxRound(const Workload& workload, const Siblings& nodes) {
    const Flows flows(workload);
    std::optional<Box> all;
    for (const DrawnNode& node : findGraph(workload, nodes.graph)->nodes) {
        if (nodes.ids.contains(node.id)) {
            const Box box = geometryOf(node, flows).box;
            const Box other = all.value_or(box);
            const Position corner{std::min(box.x, other.x), std::min(box.y, other.y)};
            all = {corner.x, corner.y, std::max(box.right(), other.right()) - corner.x,
                   std::max(box.bottom(), other.bottom()) - corner.y};
        }
    }
    return all.value_or(Box{});
}

Position freePosition(const Workload& workload, std::string_view graphPath) {
    return freePositionAmong(*findGraph(workload, graphPath), {}, Flows(workload));
}

} // namespace opscope
