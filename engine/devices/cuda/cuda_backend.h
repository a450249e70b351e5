#pragma once

#include "engine/devices/accelerator.h"

#include <filesystem>

namespace opscope {

/// An empty path stands for a library that is not installed.
struct CudaLibraryPaths {
    std::filesystem::path driver;
    std::filesystem::path nvrtc;
    std::filesystem::path cublas;
    std::filesystem::path cupti;
};

/// Looks for NVIDIA's libraries where docs/cuda.md says, when they are first needed.
std::unique_ptr<Backend> makeCudaBackend();
/// Uses these libraries and no others.
std::unique_ptr<Backend> makeCudaBackend(const CudaLibraryPaths& paths);

} // namespace opscope
