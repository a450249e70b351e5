#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <string_view>
#include <vector>

// A node's `pos` is its top left corner, counted from the origin of the graph or body that holds it.

namespace opscope {

/// Gives each node without a `pos` one, in columns that follow the wires from left to right.
void placeNodes(Workload& workload);
/// Lays all nodes out afresh.
void tidyLayout(Workload& workload);

/// A body grows round a node that is moved past its edge.
void moveNodes(Workload& workload, const std::vector<std::string>& paths, Position by);
/// Pushes aside the neighbours that a node has grown into since `before`.
void makeRoom(const Workload& before, Workload& after);
/// Moves a node down until it covers no other.
void moveClearOfOthers(Workload& workload, std::string_view path);
/// A place for a new node in a graph that exists, to the right of the others.
Position freePosition(const Workload& workload, std::string_view graphPath);

} // namespace opscope
