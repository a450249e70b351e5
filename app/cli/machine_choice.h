#pragma once

#include "app/cli/arguments.h"
#include "engine/measure/machine.h"
#include "engine/measure/settings.h"

namespace opscope::cli {

/// The machine of --host, or this one. Throws an Error.
std::shared_ptr<Machine> machineFrom(const Arguments& arguments);
/// The same to measure on, so the host is remembered. Without --host or --here, a session that was measured on a
/// host that this user has named goes back there.
std::shared_ptr<Machine> machineToMeasureOn(const Arguments& arguments, const Session* stored = nullptr);

/// With that machine's cores and memory.
RunSettings defaultSettingsOn(Machine& machine);

} // namespace opscope::cli
