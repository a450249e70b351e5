#pragma once

#include "engine/check/control_checker.h"

/// The ops whose bodies run at most once, so that streams can pass through them. Each checks its node and adds it to
/// the block that is being built.
namespace opscope {

/// For call and host_call.
Operands checkCall(GraphChecker& checker, const ControlNode& node);
Operands checkCond(GraphChecker& checker, const ControlNode& node);

} // namespace opscope
