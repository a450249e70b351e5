#pragma once

#include <string>

namespace opscope {

/// Such as "AMD EPYC 7B13", or "unknown processor".
std::string processorModel();
/// The instruction set extensions, which decide whether code compiled for one processor runs on another.
std::string processorFeatures();

} // namespace opscope
