#pragma once

#include "app/cli/arguments.h"
#include "engine/measure/settings.h"
#include "engine/workload/workload.h"

#include <filesystem>

namespace opscope::cli {

/// The file with --set and --sweep applied. Throws InputError.
Workload workloadFrom(const Arguments& arguments);

/// The defaults with the flags applied. Throws InputError that names the flag. Devices are not looked up.
RunSettings settingsFrom(const Arguments& arguments);

/// How many values of an output to print. Throws InputError.
std::int64_t headFrom(const Arguments& arguments);

std::filesystem::path databaseFrom(const Arguments& arguments);

} // namespace opscope::cli
