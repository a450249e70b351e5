#pragma once

#include "engine/devices/device_list.h"

#include <cstddef>

namespace opscope {

/// Somewhere that tensors can lie: the host, or an Accelerator.
class Device {
public:
    virtual ~Device() = default;

    virtual const std::string& name() const = 0;

    /// Null if there is no memory left; `bytes` may be 0. `isLongLived` makes it worth a slower search for a
    /// well-aligned block. An accelerator's address can be offset like any other, but never read from the host.
    virtual void* allocate(std::size_t bytes, bool isLongLived) = 0;
    /// Work that is still queued may use the memory.
    virtual void release(void* memory) = 0;
};

} // namespace opscope
