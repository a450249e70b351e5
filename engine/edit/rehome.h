#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Moves nodes of one graph into another graph, and gives their new paths. Their common top left corner goes to
/// `corner`, or else to a free place.
///
/// Wires are kept wherever the format has a way. A node that follows a container and goes into it becomes the body's
/// last step, and one that feeds it becomes the first; the way out is the reverse. Other values come in as captures
/// and leave through new outputs. What can do neither is unplugged. Names that would clash are changed.
/// Throws InputError if the move would make a cycle.
std::vector<std::string> moveToGraph(Workload& workload, const std::vector<std::string>& paths,
                                     const std::string& graphPath, std::optional<Position> corner = std::nullopt);

} // namespace opscope
