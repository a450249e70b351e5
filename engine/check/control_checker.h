#pragma once

#include "engine/check/graph_checker.h"

namespace opscope {

/// A drawn node with bodies, whose inputs and attributes have been read.
struct ControlNode {
    const OpDef& op;
    const DrawnNode& drawn;
    const Operands& operands;
    const Attributes& attributes;
    const Scope& scope;
    const Origin& origin;
};

/// Checks a map, while, scan, cond, call or host_call with its bodies, and adds it to the block that is being built.
ValueIds checkControl(GraphChecker& checker, const ControlNode& node);

} // namespace opscope
