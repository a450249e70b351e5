#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// The executable of this name on PATH, or at this path if the name has a slash.
std::optional<std::filesystem::path> findProgram(const std::string& name);

/// Runs a program to its end, through no shell, with both its output streams going to `log`.
/// True if it exited with status 0. Throws Unavailable if it cannot start.
bool runProgram(std::vector<std::string> command, const std::filesystem::path& log);

} // namespace opscope
