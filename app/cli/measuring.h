#pragma once

#include "app/cli/arguments.h"
#include "engine/measure/coordinator.h"
#include "engine/measure/machine.h"

namespace opscope::cli {

struct Run {
    Session plan;
    RunSettings settings;
    std::shared_ptr<Machine> machine;
};

/// Throws InputError.
Run planRun(const std::shared_ptr<Machine>& machine, std::string name, const Workload& workload,
            const RunSettings& settings);
SessionJob jobFor(const Run& run, SessionWriter& writer);
/// With a bar or events for the progress. Throws Interrupted.
void measure(const Arguments& arguments, Machine& machine, const std::vector<SessionJob>& jobs);
/// Stores two sessions that take turns on one machine.
std::pair<SessionId, SessionId> measureInterleaved(const Arguments& arguments, Run before, Run after);

} // namespace opscope::cli
