#pragma once

#include "engine/execute/call_trace.h"

#include <span>
#include <string>
#include <vector>

namespace opscope {

/// One line for each op, copy and wait among the rows of Executable::placement(), such as
/// "y/h: (sort): cpu, asked for opencl:0: a host call cannot leave the host".
std::vector<std::string> placementLog(std::span<const OpTotal> rows);

} // namespace opscope
