#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <vector>

namespace opscope {

/// In canvas units, which are pixels at 100% zoom.
constexpr double kCardHeight = 104;
constexpr double kNarrowestCard = 184;
constexpr double kContainerHeaderHeight = 58;
constexpr double kColumnGap = 64;
constexpr double kRowGap = 24;

struct Box {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
    bool overlaps(const Box& other) const {
        return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
    }
};

class Flows;
struct NodeGeometry;

/// Its lists run parallel to those of the DrawnGraph.
struct GraphGeometry {
    /// The area of a body; for the workload's own graph, the card that gathers its outputs.
    Box box;
    /// The point that the `pos` of its nodes counts from.
    Position origin;
    std::vector<NodeGeometry> nodes;
    /// One for each of shownArgs().
    std::vector<Position> args;
    /// With one more at the end, for adding an output.
    std::vector<Position> outputs;
};

struct NodeGeometry {
    Box box;
    /// One for each of inputPorts().
    std::vector<Position> inlets;
    std::vector<Position> outlets;
    /// None while the node is collapsed.
    std::vector<GraphGeometry> bodies;
};

/// Where a node and all inside it lie, counted from the origin of the graph that holds it.
NodeGeometry geometryOf(const DrawnNode& node, const Flows& flows);
/// Where everything lies on the canvas.
GraphGeometry geometryOf(const Workload& workload);

} // namespace opscope
