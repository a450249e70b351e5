#pragma once

#include "tests/standin/gpu/memory.h"

#include <string>
#include <vector>

namespace opscope::standin {

/// A CUDA kernel that was built for the host, with a check in front of each of its loads and stores.
struct Kernel {
    std::string name;
    /// Runs one thread.
    void (*run)(void* const* parameters) = nullptr;
    std::vector<std::size_t> parameterBytes;
    /// From its `__launch_bounds__`.
    unsigned mostThreads = 0;
    Range constants;
    Range shared;
};

/// Builds each kernel once in a process; it then stays loaded. Throws Refusal with the compiler's words.
/// If OPSCOPE_STANDIN_CACHE names a folder, builds are kept there from run to run.
const Kernel& buildKernel(const std::string& source, const std::string& name);

} // namespace opscope::standin
