#pragma once

#include <string>

namespace opscope {

/// 1, 2 or 5 times a power of ten, and no less than `least`.
double roundStep(double least);
/// A time on a linear axis, in the unit that suits `largestNs`, with as many digits as tell it from the next tick.
std::string timeAtTick(double ns, double stepNs, double largestNs);

} // namespace opscope
