#pragma once

#include "engine/measure/device_survey.h"
#include "engine/measure/settings.h"
#include "engine/store/session.h"

namespace opscope {

/// The processor, cores, memory, operating system, compiler, Opscope's version and the present load.
JsonObject describeMachine();

/// Checks the workload at each point of its sweep, and gives the parameters and the size of the inputs there.
/// Throws InputError that says at which point.
std::vector<Point> checkSweep(const Workload& workload);

/// A session that is ready to store, with every point planned and none measured. At each set of parameter values the
/// simplest strategy comes first. A point whose strategy does not apply is Skipped already. `survey` is that of the
/// settings' devices. Throws InputError.
Session planSession(std::string name, const Workload& workload, RunSettings settings, const DeviceSurvey& survey,
                    JsonObject machine = describeMachine());

} // namespace opscope
