#pragma once

#include "engine/devices/opencl/opencl_device.h"

#include <unordered_map>

namespace opscope::opencl {

/// The compiled kernels of one device.
class Kernels {
public:
    Kernels(const Api& api, cl_context context, const DeviceFacts& facts);

    /// Throws RunError with the compiler's words if it refuses the source.
    cl_kernel get(const std::shared_ptr<const DeviceSource>& source);
    CompileCounts counts() const { return m_counts; }

private:
    struct Compiled {
        /// Keeps the keys of both tables alive.
        std::shared_ptr<const DeviceSource> source;
        Owned<cl_program> program;
        Owned<cl_kernel> kernel;
    };

    Owned<cl_program> programOf(const DeviceSource& source);
    Owned<cl_program> compile(const DeviceSource& source);
    /// Null if the driver refuses the binary.
    Owned<cl_program> load(const std::string& binary);
    cl_int build(cl_program program) const;
    std::string binaryOf(cl_program program) const;

    const Api& m_api;
    cl_context m_context;
    const DeviceFacts& m_facts;
    std::unordered_map<std::string_view, Compiled> m_byText;
    std::unordered_map<const DeviceSource*, cl_kernel> m_byAddress;
    CompileCounts m_counts;
};

} // namespace opscope::opencl
