#pragma once

#include "engine/check/control_checker.h"

namespace opscope {

/// Checks a mapspec with its body, and adds it to the block that is being built.
ValueIds checkMapSpec(GraphChecker& checker, const ControlNode& node);

} // namespace opscope
