#pragma once

#include "kernels/codegen/generator.h"
#include "kernels/device/device_program.h"

#include <functional>

namespace opscope {

/// The kernel of one Fused node for an accelerator. Its buffers are the node's inputs, captures and outputs, and then
/// scratch. The node and the values have to outlive it.
class DeviceFusedKernel {
public:
    DeviceFusedKernel(const Node& fused, const ValueTable& values, const DeviceTraits& traits);
    ~DeviceFusedKernel();
    DeviceFusedKernel(const DeviceFusedKernel&) = delete;
    DeviceFusedKernel& operator=(const DeviceFusedKernel&) = delete;

    /// For this many rows. `sizeOf` gives the value at run time of any size of the node's values.
    DeviceProgram plan(std::int64_t rows, const std::function<std::int64_t(Dim)>& sizeOf) const;
    /// With the site of each of the faults of the last program planned.
    const std::vector<KernelFault>& faults() const;
    /// The forms that have been planned so far. Their sources lack the prelude.
    std::vector<const GeneratedKernel*> generated() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace opscope
