#pragma once

#include "engine/devices/cuda/library_search.h"

#include <cuda.h>

namespace opscope::cuda {

inline constexpr Version kToolkit{CUDA_VERSION};

/// The installed library of the toolkit that Opscope was built against, or an empty path.
inline std::filesystem::path realLibrary(Library library) {
    for (const std::filesystem::path& path : LibrarySearch().candidates(library, kToolkit.major())) {
        if (path.has_parent_path() && path.extension() == "." + std::to_string(kToolkit.major())) {
            return path;
        }
    }
    return {};
}

} // namespace opscope::cuda
