#pragma once

#include "engine/measure/settings.h"
#include "engine/store/session.h"

namespace opscope {

/// The processor, cores, memory, operating system, compiler, Opscope's version and the present load.
JsonObject describeMachine();

/// Checks the workload at each point of its sweep, and gives the parameters and the size of the inputs there.
/// Throws InputError that says at which point.
std::vector<Point> checkSweep(const Workload& workload);

/// A session that is ready to store, with every point planned and none measured. At each set of parameter values the
/// simplest strategy comes first. Throws InputError.
Session planSession(std::string name, const Workload& workload, const RunSettings& settings);

} // namespace opscope
