#pragma once

#include "engine/edit/geometry.h"

#include <string>
#include <string_view>
#include <vector>

// A node's `pos` is its top left corner, counted from the origin of the graph or body that holds it.

namespace opscope {

struct Siblings;

/// Gives each node without a `pos` one, in columns that follow the wires from left to right.
void placeNodes(Workload& workload);
/// Lays all nodes out afresh, with the notes in a row above them.
void tidyLayout(Workload& workload);

/// A body grows round a node that is moved past its edge.
void moveNodes(Workload& workload, const std::vector<std::string>& paths, Position by);
/// Pushes aside the neighbours that a node has grown into since `before`.
void makeRoom(const Workload& before, Workload& after);
/// The same for nodes that have taken the place of `old`.
void makeRoomRound(Workload& workload, const Siblings& nodes, const Box& old);
/// Moves nodes as one to `corner`, or else to the right of the others, and then down until they cover none.
void settleNodes(Workload& workload, const Siblings& nodes, std::optional<Position> corner);
/// Its neighbours close in or give way.
void setCollapsed(Workload& workload, const std::string& path, bool collapses);

/// Counted from the origin of their graph.
Box boxRound(const Workload& workload, const Siblings& nodes);
/// A place for a new node in a graph that exists, to the right of the others.
Position freePosition(const Workload& workload, std::string_view graphPath);

} // namespace opscope
