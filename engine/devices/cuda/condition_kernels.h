#pragma once

#include "kernels/device/device_program.h"

/// The kernels that set a conditional node's condition. Each runs as one thread, since racing calls are undefined.
namespace opscope::cuda {

/// Buffers: flag, steps, fault word. Numbers: fault code, handle, most steps, and 1 before the loop or 0 inside it.
const std::shared_ptr<const DeviceSource>& loopConditionKernel();
/// Buffer: flag. Numbers: handle, wanted value.
const std::shared_ptr<const DeviceSource>& branchConditionKernel();

} // namespace opscope::cuda
