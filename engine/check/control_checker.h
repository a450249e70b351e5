#pragma once

#include "engine/check/graph_checker.h"

namespace opscope {

/// A drawn node with bodies or streams, whose inputs and attributes have been read.
struct ControlNode {
    const OpDef& op;
    const DrawnNode& drawn;
    const Operands& operands;
    const Attributes& attributes;
    const Scope& scope;
    const Origin& origin;

    const DrawnGraph& body(std::string_view role = "body") const;
};

/// Checks a map, while, scan or data.reduce with its bodies, and adds it to the block that is being built.
ValueIds checkLoop(GraphChecker& checker, const ControlNode& node);

} // namespace opscope
