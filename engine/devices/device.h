#pragma once

#include "engine/devices/device_list.h"
#include "kernels/codegen/generator.h"
#include "kernels/host/host_kernel.h"

#include <memory>

namespace opscope {

/// Generated kernels, loaded on a device while this lives.
class KernelModule {
public:
    virtual ~KernelModule() = default;

    virtual FusedEntry entry(const std::string& name) const = 0;
    virtual bool cameFromCache() const = 0;
};

/// Where ops run. Plans reach memory, kernels and compilers only through this.
class Device {
public:
    virtual ~Device() = default;

    virtual const std::string& name() const = 0;

    /// Null if there is no memory left. `isLongLived` makes it worth a slower search for a well-aligned block.
    virtual void* allocate(std::size_t bytes, bool isLongLived) = 0;
    virtual void release(void* memory) = 0;

    /// The library kernel for one op at fixed shapes.
    virtual HostKernel prepare(const OpCall& call) const = 0;

    /// How this device spells generated kernels. Throws Unavailable if it cannot compile any.
    virtual const Dialect& dialect() const = 0;
    /// Throws Unavailable.
    virtual std::unique_ptr<KernelModule> compile(const std::string& source) const = 0;
};

/// Throws InputError that lists the devices there are.
Device& openDevice(std::string_view name);

} // namespace opscope
