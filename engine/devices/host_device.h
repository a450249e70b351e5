#pragma once

#include "engine/devices/device.h"

namespace opscope {

inline constexpr std::string_view kHostDeviceName = "cpu";

Device& hostDevice();

} // namespace opscope
