#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Nodes of one graph, with the parameters that they mention, as a workload without outputs.
Workload copyNodes(const Workload& workload, const std::vector<std::string>& paths);

/// Adds the nodes of `copied` and gives their paths. Parameters that exist keep their values, unless there were no
/// nodes. A node whose id is in use gets another. What the nodes read from outside keeps its name, and so its wire
/// where that name exists.
std::vector<std::string> pasteNodes(Workload& workload, const std::string& graphPath, Workload copied,
                                    std::optional<Position> corner);

/// Pastes a copy below the nodes.
std::vector<std::string> duplicateNodes(Workload& workload, const std::vector<std::string>& paths);

} // namespace opscope
