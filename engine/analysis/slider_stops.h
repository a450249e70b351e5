#pragma once

#include "engine/workload/workload.h"

#include <string_view>

namespace opscope {

/// The values that a slider offers for a parameter, in its type. They include its own value and those of its sweep.
/// Numbers rise, with round ones in between: across the sweep, or else from a 64th of the value to 64 times it.
JsonList sliderStops(const Workload& workload, std::string_view param);

} // namespace opscope
