#pragma once

#include "engine/measure/round.h"

#include <span>

namespace opscope {

/// Whether most of the call's kernel runs last a microsecond or more, and left a gap that the clock could see. Runs
/// are counted, not their time: a few long kernels do not make the gaps between many tiny ones any easier to time.
bool canTimeKernelsOneByOne(const CallTrace& trace);

/// Whether the probes are so small a part of the call that even a poor calibration leaves the overhead's share right.
bool areProbesNegligible(const CallTrace& trace);

/// Sets the point's overhead and its method, or the reason that it has none. `point.timeNs` is of the same rounds.
void estimateOverhead(std::span<const RoundResult> rounds, Point& point);

} // namespace opscope
