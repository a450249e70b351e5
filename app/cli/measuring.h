#pragma once

#include "app/cli/arguments.h"
#include "engine/measure/coordinator.h"

namespace opscope::cli {

struct Run {
    Session plan;
    RunSettings settings;
};

SessionJob jobFor(const Run& run, SessionWriter& writer);
/// With a bar or events for the progress. Throws Interrupted.
void measure(const Arguments& arguments, const std::vector<SessionJob>& jobs);
/// Stores two sessions that take turns.
std::pair<SessionId, SessionId> measureInterleaved(const Arguments& arguments, Run before, Run after);

} // namespace opscope::cli
