#pragma once

#include "engine/compare/comparison.h"

namespace opscope {

/// A sentence for each point that is slower by more than `limit`, a share of its time, and for each that had a time and
/// now fails, differs in its outputs or takes too long for one.
std::vector<std::string> regressionsIn(const Comparison& comparison, double limit);

} // namespace opscope
