#pragma once

#include "tests/benchmarks/goals.h"

namespace opscope {

/// Stalls during a run, Stop, and a worker that is killed.
std::vector<Goal> measureRunning();
/// Frames of drags on a canvas of 500 nodes.
std::vector<Goal> measureCanvas();

} // namespace opscope
