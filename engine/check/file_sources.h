#pragma once

#include "engine/check/inspect.h"
#include "engine/check/program.h"

namespace opscope {

/// The npy and csv nodes that an output needs, and whose files have a bad cell or do not fit in memory. That is no
/// fault of the workload, but the program cannot run.
std::vector<Problem> unreadFiles(const Program& program);

} // namespace opscope
