#pragma once

#include "engine/devices/cuda/entry_points.h"
#include "engine/devices/cuda/library_search.h"

#include <cudaTypedefs.h>

// cuda.h turns these names into those of its newest exports, which are not what cuGetProcAddress takes.
#undef cuDevicePrimaryCtxRelease
#undef cuEventDestroy
#undef cuEventElapsedTime
#undef cuGraphAddNode
#undef cuMemAlloc
#undef cuMemFree
#undef cuMemcpyDtoDAsync
#undef cuMemcpyDtoHAsync
#undef cuMemcpyHtoDAsync
#undef cuStreamBeginCapture
#undef cuStreamDestroy
#undef cuStreamGetCaptureInfo
#undef cuStreamUpdateCaptureDependencies

namespace opscope::cuda {

inline constexpr Version kFirstWithConditionals{12040};

/// A handle and the driver's function that destroys it. The result of that is dropped: a destructor cannot report it,
/// and an error that matters comes back from the next call too.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, CUresult (*)(Handle)>;

/// NVIDIA's driver, initialized.
struct Driver {
    /// Throws Unavailable, saying what is missing.
    explicit Driver(const VendorLibrary& library);

    /// Throws DeviceLost if the error is sticky; Unavailable if memory ran out, or the driver does not support or
    /// cannot capture the call; otherwise RunError.
    void check(CUresult result, const char* call) const {
        if (result != CUDA_SUCCESS) {
            fail(result, call);
        }
    }
    [[noreturn]] void fail(CUresult result, const char* call) const;

    int attribute(CUdevice device, CUdevice_attribute which) const;

    Version version;
#define OPSCOPE_DECLARE_ENTRY(name, since) PFN_##name##_v##since name = nullptr;
    OPSCOPE_CUDA_DRIVER(OPSCOPE_DECLARE_ENTRY)
    /// Null before kFirstWithConditionals.
    OPSCOPE_CUDA_DRIVER_CONDITIONALS(OPSCOPE_DECLARE_ENTRY)
#undef OPSCOPE_DECLARE_ENTRY

private:
    std::string describe(CUresult result, const char* call) const;
    void initialize(const VendorLibrary& library) const;
};

inline CUdeviceptr deviceAddress(const void* pointer) {
    return reinterpret_cast<CUdeviceptr>(pointer);
}

} // namespace opscope::cuda
