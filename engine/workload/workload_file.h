#pragma once

#include "engine/workload/workload.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace opscope {

/// The `format` that this release reads and writes.
inline constexpr int kWorkloadFormat = 1;
/// How deep bodies may be nested in a file. Everything that walks a workload recurses into them.
inline constexpr int kMaxBodyDepth = 32;

/// Reads the structure of a workload and throws InputError where that is wrong. What the nodes mean (ops, attributes,
/// names, types) is left to the checker, so that the window can open a faulty workload and mark the node.
Workload parseWorkload(std::string_view text);
/// Also sets the workload's `folder`.
Workload loadWorkload(const std::filesystem::path& path);

std::string formatWorkload(const Workload& workload);
/// Atomic: the file holds either its old contents or the new ones. Throws InputError rather than write a file that
/// could not be opened again, such as one with two parameters of one name. If the workload has a `folder`, the
/// paths are written so that they name the same files from the new one.
void saveWorkload(const Workload& workload, const std::filesystem::path& path);

} // namespace opscope
