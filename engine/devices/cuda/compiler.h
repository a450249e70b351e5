#pragma once

#include "engine/devices/cuda/library_search.h"

namespace opscope::cuda {

/// NVRTC, set to make machine code for one architecture.
class Compiler {
public:
    /// The first NVRTC whose code this driver can load and that knows the architecture (90 for sm_90).
    /// Throws Unavailable, saying what is missing.
    Compiler(const LibrarySearch& search, Version driver, int architecture);

    /// All that decides the machine code, apart from the source.
    std::string identity() const;
    /// A CUBIN. Throws RunError with the compiler's log.
    std::string compile(const DeviceSource& source) const;

private:
    struct Api;

    std::shared_ptr<const Api> m_api;
    std::vector<std::string> m_options;
};

} // namespace opscope::cuda
