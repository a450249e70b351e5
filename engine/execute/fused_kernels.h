#pragma once

#include "engine/devices/host_compiler.h"

#include <map>

namespace opscope {

/// The generated kernels of a graph's Fused nodes on the host, built in one run of the compiler.
class FusedKernels {
public:
    struct Kernel {
        GeneratedKernel generated;
        FusedEntry entry = nullptr;
    };

    /// Throws Unavailable.
    explicit FusedKernels(const Graph& graph);

    const Kernel& of(const Node& node) const { return m_kernels.at(&node); }
    int count() const { return static_cast<int>(m_kernels.size()); }
    bool cameFromCache() const { return m_module && m_module->cameFromCache(); }

private:
    std::map<const Node*, Kernel> m_kernels;
    std::unique_ptr<KernelModule> m_module;
};

} // namespace opscope
