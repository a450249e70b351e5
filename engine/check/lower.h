#pragma once

#include "engine/workload/workload.h"

#include <memory>

namespace opscope {

struct Program;

/// Checks the workload at these values of all its parameters and turns it into typed ops. Sizes and numbers that
/// depend on the parameters of `workload.sweep` stay symbolic, so that one compiled kernel serves the sweep.
/// Throws InputError.
std::shared_ptr<const Program> lower(const Workload& workload, const Params& params);

} // namespace opscope
