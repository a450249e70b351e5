#pragma once

#include "engine/devices/accelerator.h"
#include "engine/devices/opencl/opencl_api.h"

namespace opscope::opencl {

/// What the driver says about a device.
struct DeviceFacts {
    cl_device_id id = nullptr;
    DeviceInfo info;
    DeviceTraits traits;
    std::uint64_t memoryBytes = 0;
    std::uint64_t largestBufferBytes = 0;
    /// Tells the binaries of one device and driver from those of another.
    std::string compiler;
    std::string buildOptions;
    /// PoCL keeps a cache of its own, and would compile each kernel a second time to hand out a binary.
    bool cachesItself = false;
};

std::unique_ptr<Accelerator> openDevice(const Api& api, const DeviceFacts& facts);

} // namespace opscope::opencl
