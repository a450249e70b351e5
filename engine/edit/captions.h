#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// What a node computes, on one line: its formula, or the like of "mean(x, axis=1)".
std::string nodeText(const DrawnNode& node);
/// "n = 1 … 1M, ×4".
std::string sweepText(const Sweep& sweep);

} // namespace opscope
