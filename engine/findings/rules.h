#pragma once

#include "engine/findings/inquiry.h"

/// Each rule looks for one cause, claims the rows that it explains, and reports what it finds.
namespace opscope::findings {

// device_rules.cpp
void findHostCalls(Inquiry& inquiry);
void findReadBacks(Inquiry& inquiry);
void findFallbacksToHost(Inquiry& inquiry);
void findTransfers(Inquiry& inquiry);
void findTooSmallForDevice(Inquiry& inquiry);
void findLaunches(Inquiry& inquiry);

// thread_rules.cpp
void findLock(Inquiry& inquiry);
void findOrdering(Inquiry& inquiry);
void findBottleneck(Inquiry& inquiry);
void findTooSmallForThreads(Inquiry& inquiry);
void findExecutors(Inquiry& inquiry);
void findStorage(Inquiry& inquiry);

// strategy_rules.cpp
void findDispatch(Inquiry& inquiry);
void findGraphBuilding(Inquiry& inquiry);
void findVectorizeFallbacks(Inquiry& inquiry);
void findMemory(Inquiry& inquiry);
void findCompiling(Inquiry& inquiry);
void findNoise(Inquiry& inquiry);

} // namespace opscope::findings
