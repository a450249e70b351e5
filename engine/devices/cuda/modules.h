#pragma once

#include "engine/devices/cuda/compiler.h"
#include "engine/devices/cuda/queue.h"

#include <unordered_map>

namespace opscope::cuda {

/// The kernels that are loaded on one device.
class Modules {
public:
    Modules(const Queue& queue, Compiler compiler) : m_queue(queue), m_compiler(std::move(compiler)) {}

    /// From memory, from the user's cache or from the compiler.
    CUfunction function(const std::shared_ptr<const DeviceSource>& source);
    CompileCounts counts() const { return m_counts; }

private:
    struct Loaded {
        std::shared_ptr<const DeviceSource> source;
        Owned<CUmodule> module;
        CUfunction function = nullptr;
    };

    Owned<CUmodule> load(const DeviceSource& source);

    const Queue& m_queue;
    Compiler m_compiler;
    CompileCounts m_counts;
    /// The keys of both point into the sources that this one holds.
    std::unordered_map<std::string_view, Loaded> m_byText;
    std::unordered_map<const DeviceSource*, CUfunction> m_byAddress;
};

} // namespace opscope::cuda
