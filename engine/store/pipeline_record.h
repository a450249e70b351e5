#pragma once

#include "engine/execute/pipeline_profile.h"

#include <string_view>

namespace opscope {

/// What is kept of a point's streams and sweeps. Its times are medians over rounds, and its events are of one call.
struct PipelineRecord {
    PipelineProfile profile;
    /// Of the traced calls that the stages' times are from, less the probes' cost.
    double wallNs = 0;
    /// Of the call that the events are from, as the clock read it.
    double lanesWallNs = 0;

    bool isEmpty() const { return profile.stages.empty() && profile.functions.empty(); }
};

/// "working", "starved" or "blocked".
std::string_view stageStateName(StageState state);

} // namespace opscope
