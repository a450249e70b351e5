#pragma once

#include "kernels/ir/graph.h"

namespace opscope {

/// Whether anything in the node sleeps or reads files. Waiting needs no core, so it may have more threads than cores.
bool waits(const Node& node);

/// Whether a stream in the node's bodies is cached or reshuffled outside them. Each pass then depends on the passes
/// before it, so runs of the bodies have to keep their order, in this process.
bool sharesStreamState(const Node& node);

} // namespace opscope
