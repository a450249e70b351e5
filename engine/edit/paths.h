#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <string_view>

namespace opscope {

/// The node or graph at a path, or null.
const DrawnNode* findNode(const Workload& workload, std::string_view path);
const DrawnGraph* findGraph(const Workload& workload, std::string_view path);
const DrawnNode* findChild(const DrawnGraph& graph, std::string_view id);

/// The same for changing it. Throws InputError if there is none.
DrawnNode& nodeAt(Workload& workload, std::string_view path);
DrawnGraph& graphAt(Workload& workload, std::string_view path);

/// The path of the graph that holds a node.
std::string graphPathOf(std::string_view path);
/// The path of the node that holds a body.
std::string ownerPathOf(const Workload& workload, std::string_view graphPath);
/// Whether `path` is `outer` or lies somewhere inside it.
bool isWithin(std::string_view path, std::string_view outer);

} // namespace opscope
