#pragma once

#include "engine/workload/workload.h"

#include <string_view>
#include <vector>

namespace opscope {

/// Reads `text` as a value of the parameter `name`, which keeps its type. Throws InputError.
JsonValue parseParamValue(const Params& params, std::string_view name, std::string_view text);

/// Applies "n=4": sets the parameter and takes it out of the sweep. Throws InputError.
void applySetting(Workload& workload, std::string_view assignment);

/// Reads "n=1,16,256". Throws InputError.
SweepAxis parseSweepAxis(const Params& params, std::string_view assignment);

/// All parameters at each point of the workload's sweep, the last axis changing fastest. With no sweep, one point.
/// Throws InputError if an axis names no parameter, is empty or holds a value of the wrong type.
std::vector<Params> expandSweep(const Workload& workload);

} // namespace opscope
