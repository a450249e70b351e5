#pragma once

#include "engine/streams/stage_tracer.h"

#include <span>

namespace opscope {

struct TracedStages {
    /// By lane.
    std::span<const StageTracer> tracers;
    std::int64_t startTicks = 0;
    ProbeCost opProbe;
    ProbeCost stageProbe;
};

/// Adds the stages to the trace of their call, and takes the cost of their probes out of its gaps.
void addStageProfiles(CallTrace& trace, const TracedStages& traced, const StageTable& stages, const SiteTable& sites);

} // namespace opscope
