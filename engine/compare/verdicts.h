#pragma once

#include "engine/compare/comparison.h"
#include "engine/compare/evidence.h"

namespace opscope {

/// Sets the ratio, the verdict and the note of one of `count` points that are compared at once. Its `measuredRatio` has
/// to be set.
void judge(ComparedPoint& point, const Evidence& evidence, int count, double minimumEffect);

} // namespace opscope
