#include "engine/devices/cuda/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope::cuda {
namespace {

/// After these, every call fails until the process ends.
constexpr std::array kStickyErrors{CUDA_ERROR_ECC_UNCORRECTABLE,
                                   CUDA_ERROR_CONTAINED,
                                   CUDA_ERROR_ILLEGAL_ADDRESS,
                                   CUDA_ERROR_LAUNCH_TIMEOUT,
                                   CUDA_ERROR_ASSERT,
                                   CUDA_ERROR_HARDWARE_STACK_ERROR,
                                   CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                   CUDA_ERROR_MISALIGNED_ADDRESS,
                                   CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                   CUDA_ERROR_INVALID_PC,
                                   CUDA_ERROR_LAUNCH_FAILED,
                                   CUDA_ERROR_TENSOR_MEMORY_LEAK,
                                   CUDA_ERROR_MPS_CLIENT_TERMINATED,
                                   CUDA_ERROR_EXTERNAL_DEVICE};

Unavailable stubError(const VendorLibrary& library) {
    return Unavailable(
        fmt::format("no NVIDIA driver was found: {} is only the toolkit's stub for linking", library.path().native()));
}

} // namespace

Driver::Driver(const VendorLibrary& library) {
    if (!library.has("cuGetProcAddress_v2")) {
        throw Unavailable(fmt::format("{} is not an NVIDIA driver for CUDA {} or later; install driver 525 or later",
                                      library.path().native(), kOldestVersion.text()));
    }
    PFN_cuGetProcAddress_v12000 lookUp = nullptr;
    library.bind(lookUp, "cuGetProcAddress_v2");
    const auto require = [&](const char* name, int since) {
        void* address = nullptr;
        CUdriverProcAddressQueryResult status{};
        const CUresult result = lookUp(name, &address, since, CU_GET_PROC_ADDRESS_LEGACY_STREAM, &status);
        if (result == CUDA_ERROR_STUB_LIBRARY) {
            throw stubError(library);
        }
        if (result != CUDA_SUCCESS || address == nullptr) {
            throw Unavailable(fmt::format("the NVIDIA driver {} has no function {}", library.path().native(), name));
        }
        return address;
    };
#define OPSCOPE_BIND_ENTRY(name, since) name = reinterpret_cast<decltype(name)>(require(#name, since));
    OPSCOPE_CUDA_DRIVER(OPSCOPE_BIND_ENTRY)
    initialize(library);
    check(cuDriverGetVersion(&version.number), "cuDriverGetVersion");
    if (version < kOldestVersion) {
        throw Unavailable(fmt::format("the NVIDIA driver is for CUDA {}, but {} is needed; install driver 525 or later",
                                      version.text(), kOldestVersion.text()));
    }
    if (version >= kFirstWithConditionals) {
        OPSCOPE_CUDA_DRIVER_CONDITIONALS(OPSCOPE_BIND_ENTRY)
    }
#undef OPSCOPE_BIND_ENTRY
}

void Driver::initialize(const VendorLibrary& library) const {
    switch (const CUresult result = cuInit(0)) {
    case CUDA_SUCCESS:
        return;
    case CUDA_ERROR_STUB_LIBRARY:
        throw stubError(library);
    case CUDA_ERROR_NO_DEVICE:
        throw Unavailable("the NVIDIA driver finds no GPU; if there is one, check CUDA_VISIBLE_DEVICES");
    default:
        throw Unavailable("the NVIDIA driver does not start: " + describe(result, "cuInit"));
    }
}

std::string Driver::describe(CUresult result, const char* call) const {
    const char* name = nullptr;
    const char* meaning = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
        return fmt::format("{} failed with CUDA error {}", call, static_cast<int>(result));
    }
    return fmt::format("{} failed with {} ({})", call, name, meaning);
}

void Driver::fail(CUresult result, const char* call) const {
    const std::string problem = describe(result, call);
    if (result == CUDA_ERROR_LAUNCH_TIMEOUT) {
        throw DeviceLost(problem + "; this GPU limits how long a kernel may run, so lower the size or max_steps");
    }
    if (std::ranges::find(kStickyErrors, result) != kStickyErrors.end()) {
        throw DeviceLost(problem);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        throw Unavailable("out of memory: " + problem);
    }
    const bool spoilsCapture =
        result >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED && result <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    if (spoilsCapture || result == CUDA_ERROR_NOT_SUPPORTED) {
        throw Unavailable(problem);
    }
    throw RunError(problem);
}

int Driver::attribute(CUdevice device, CUdevice_attribute which) const {
    int value = 0;
    check(cuDeviceGetAttribute(&value, which, device), "cuDeviceGetAttribute");
    return value;
}

} // namespace opscope::cuda
