#pragma once

#include "engine/platform/machine_state.h"
#include "engine/store/session.h"

namespace opscope {

/// What may have spoiled the timings that were taken between two moments, by a program of this build type.
std::vector<Disturbance> disturbancesBetween(const MachineState& start, const MachineState& end,
                                             std::string_view buildType);

} // namespace opscope
