#pragma once

#include "tests/standin/gpu/objects.h"

/// What the driver tells the stand-in for CUPTI.
namespace opscope::standin::tracer {

void restart();
bool isTimingKernels();

/// Returns the call's correlation id.
std::uint32_t noteCall();
void noteNodeCreated(CUgraphNode node);
void noteNodeCloned(CUgraphNode node, CUgraphNode original);
/// Runs the work and makes its record. `node` is null outside graphs.
void run(const Work& work, std::uint32_t correlation, CUgraphNode node);

} // namespace opscope::standin::tracer
