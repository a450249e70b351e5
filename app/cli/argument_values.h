#pragma once

#include "app/cli/arguments.h"
#include "engine/measure/settings.h"
#include "engine/workload/workload.h"

#include <filesystem>

namespace opscope {
class Machine;
} // namespace opscope

namespace opscope::cli {

/// The file with --set and --sweep applied. Throws InputError.
Workload workloadFrom(const Arguments& arguments);

/// The settings with the flags applied. Throws InputError that names the flag. Devices are not looked up, and
/// Python is looked for on the machine, or else on this one.
RunSettings settingsFrom(const Arguments& arguments, RunSettings settings = {}, Machine* machine = nullptr);

/// "10" or "10%" as 0.1. Throws InputError that names the flag.
double shareFrom(std::string_view flag, std::string_view percent, bool allowsZero);

/// A whole number from 1. Throws InputError that names the flag.
int countFrom(std::string_view flag, std::string_view text);

/// How many values of an output to print. Throws InputError.
std::int64_t headFrom(const Arguments& arguments);

std::filesystem::path databaseFrom(const Arguments& arguments);

} // namespace opscope::cli
