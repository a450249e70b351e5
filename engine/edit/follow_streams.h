#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Gives a body one arg for each part of its stream's elements, wherever those have changed since `before`. A surplus
/// arg that is still read stays, for the checker to point out.
void followStreams(const Workload& before, Workload& after);

} // namespace opscope
