#pragma once

#include "engine/measure/round.h"

#include <span>

namespace opscope {

/// Whether the trace measures the gaps between kernels well: most kernel runs last a microsecond or more and leave a
/// gap that the clock can see, or the gaps are far longer than the probes. Runs are counted, not their time, since a
/// few long kernels do not make the gaps between many tiny ones any easier to time.
bool canTraceGaps(const CallTrace& trace, double untracedCallNs);

/// Whether the probes are so small a part of the call that even a poor calibration leaves the overhead's share right.
bool areProbesNegligible(const CallTrace& trace);

/// Sets the point's overhead and its method, or the reason that it has none. `point.timeNs` is of the same rounds.
void estimateOverhead(std::span<const RoundResult> rounds, Point& point);

/// The method that a point names so, or None.
OverheadMethod overheadMethodNamed(std::string_view name);

} // namespace opscope
