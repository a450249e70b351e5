#pragma once

#include "engine/devices/device.h"

#include <filesystem>

namespace opscope {

/// The program named by CC, or else cc, gcc or clang. Throws Unavailable, which says how to get one.
std::filesystem::path requireHostCompiler();

const Dialect& hostDialect();

/// Builds C source for this processor, or finds it built in the user's cache. Throws Unavailable.
std::unique_ptr<KernelModule> compileForHost(const std::string& source);

} // namespace opscope
