// The driver's entry points for its version, errors, the device and its context.

#include "tests/standin/gpu/gpu.h"

#include <cstdio>
#include <utility>

using namespace opscope::standin;

namespace {

void requireDevice(CUdevice device) {
    require(device == 0, Rule::BadArgument, CUDA_ERROR_INVALID_DEVICE, "there is one device");
}

/// A small device, so that grids stay small and kernels have to stride.
int attributeValue(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return gpu().machine.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return gpu().machine.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
        return 1;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return 1024;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return 32;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return 0;
    default:
        throw Refusal(Rule::BadArgument, CUDA_ERROR_INVALID_VALUE,
                      "the stand-in has no value for attribute " + std::to_string(attribute));
    }
}

const char* errorName(CUresult error) {
#define STANDIN_ERROR(name)                                                                                            \
    std::pair {                                                                                                        \
        CUDA_##name, "CUDA_" #name                                                                                     \
    }
    for (const auto& [code, name] :
         {STANDIN_ERROR(SUCCESS), STANDIN_ERROR(ERROR_INVALID_VALUE), STANDIN_ERROR(ERROR_OUT_OF_MEMORY),
          STANDIN_ERROR(ERROR_INVALID_CONTEXT), STANDIN_ERROR(ERROR_INVALID_HANDLE), STANDIN_ERROR(ERROR_INVALID_IMAGE),
          STANDIN_ERROR(ERROR_ILLEGAL_ADDRESS), STANDIN_ERROR(ERROR_LAUNCH_FAILED),
          STANDIN_ERROR(ERROR_LAUNCH_TIMEOUT)}) {
        if (code == error) {
            return name;
        }
    }
    // The driver does the same with a code that it does not know.
    return nullptr;
}

} // namespace

CUresult cuGetErrorName(CUresult error, const char** pStr) {
    *pStr = errorName(error);
    return *pStr != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
    *pStr = errorName(error) != nullptr ? "an error of the stand-in" : nullptr;
    return *pStr != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
    return serve(__func__, Needs::Nothing, [&] {
        requireArgument(flags == 0, "the flags must be 0");
        gpu().isInitialized = true;
    });
}

CUresult cuDriverGetVersion(int* driverVersion) {
    return serve(__func__, Needs::Nothing, [&] { *driverVersion = gpu().machine.driverVersion; });
}

CUresult cuDeviceGetCount(int* count) {
    return serve(__func__, Needs::Init, [&] { *count = 1; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return serve(__func__, Needs::Init, [&] {
        requireDevice(ordinal);
        *device = 0;
    });
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
    return serve(__func__, Needs::Init, [&] {
        requireDevice(dev);
        std::snprintf(name, len, "Stand-in for tests, not a GPU");
    });
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
    return serve(__func__, Needs::Init, [&] {
        requireDevice(dev);
        *pi = attributeValue(attrib);
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
    return serve(__func__, Needs::Init, [&] {
        requireDevice(dev);
        ++gpu().contextUsers;
        *pctx = gpu().context;
    });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    return serve(__func__, Needs::Init, [&] {
        requireDevice(dev);
        require(gpu().contextUsers > 0, Rule::NoContext, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
        --gpu().contextUsers;
    });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    return serve(__func__, Needs::Init, [&] {
        require(ctx == nullptr || ctx == gpu().context, Rule::BadHandle, CUDA_ERROR_INVALID_CONTEXT,
                "there is no such context");
        caller().context = ctx;
    });
}
