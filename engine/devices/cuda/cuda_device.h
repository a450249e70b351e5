#pragma once

#include "engine/devices/cuda/compiler.h"

namespace opscope::cuda {

struct Driver;

/// A GPU that there is a compiler for.
struct Gpu {
    DeviceInfo info;
    /// The driver's CUdevice.
    int handle = 0;
    Compiler compiler;
};

std::unique_ptr<Accelerator> openGpu(const std::shared_ptr<const Driver>& driver, const Gpu& gpu,
                                     const LibrarySearch& search);

} // namespace opscope::cuda
