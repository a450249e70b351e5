#pragma once

#include "kernels/device/device_program.h"

#include <filesystem>
#include <map>

namespace opscope::cuda {

/// Each distinct text, with the name of its kernel.
using KernelSources = std::map<std::string, std::string>;

/// What the workloads in the folder ask a CUDA device to compile, under every strategy.
KernelSources sourcesOfWorkloads(const std::filesystem::path& folder);
/// The library's kernels for every op and dtype, at shapes that pick each of their forms.
KernelSources sourcesOfLibrary();

} // namespace opscope::cuda
