#include "tests/cuda/bare_driver/bare_driver.h"

#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

namespace {

BareMachine g_machine;

CUresult init(unsigned /*flags*/) {
    return static_cast<CUresult>(g_machine.initResult);
}

CUresult version(int* number) {
    *number = g_machine.version;
    return CUDA_SUCCESS;
}

CUresult count(int* number) {
    *number = g_machine.gpuCount;
    return CUDA_SUCCESS;
}

CUresult device(CUdevice* handle, int ordinal) {
    *handle = ordinal;
    return CUDA_SUCCESS;
}

CUresult name(char* text, int size, CUdevice handle) {
    std::snprintf(text, size, "Bare GPU %d", handle);
    return CUDA_SUCCESS;
}

CUresult attribute(int* value, CUdevice_attribute which, CUdevice handle) {
    const int architecture = g_machine.architectures.at(handle);
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? architecture / 10 : architecture % 10;
    return CUDA_SUCCESS;
}

CUresult unknownError(CUresult /*error*/, const char** text) {
    *text = nullptr;
    return CUDA_ERROR_INVALID_VALUE;
}

/// For the functions that have to be there, but are never called.
void unused() {
    std::abort();
}

template <typename Function>
void* address(Function* function) {
    return reinterpret_cast<void*>(function);
}

} // namespace

BareMachine* bareMachine() {
    return &g_machine;
}

// NOLINTNEXTLINE(readability-identifier-naming)
CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t /*flags*/,
                             CUdriverProcAddressQueryResult* /*symbolStatus*/) {
    static const std::map<std::string_view, void*> kFunctions{{"cuInit", address(init)},
                                                              {"cuDriverGetVersion", address(version)},
                                                              {"cuDeviceGetCount", address(count)},
                                                              {"cuDeviceGet", address(device)},
                                                              {"cuDeviceGetName", address(name)},
                                                              {"cuDeviceGetAttribute", address(attribute)},
                                                              {"cuGetErrorName", address(unknownError)}};
    if (cudaVersion > g_machine.version) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    const auto found = kFunctions.find(symbol);
    *pfn = found != kFunctions.end() ? found->second : address(unused);
    if (std::string_view(symbol) == g_machine.missingFunction) {
        *pfn = nullptr;
    }
    return CUDA_SUCCESS;
}

/// Lets it pass for the CUPTI of CUDA 12.9 too.
extern "C" int cuptiGetVersion(unsigned* number) {
    *number = 28;
    return 0;
}
