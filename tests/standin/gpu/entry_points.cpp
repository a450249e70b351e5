// cuGetProcAddress, which picks a function's form by the version that it is asked for.

#include "tests/standin/gpu/gpu.h"

#include <cudaTypedefs.h>

#include <string_view>

using namespace opscope::standin;

namespace {

struct Form {
    std::string_view name;
    /// The first version that selects this form.
    int since = 0;
    void* function = nullptr;
};

/// The cast fails to compile unless the function has the signature that NVIDIA's headers give that version.
#define STANDIN_FORM(name, since)                                                                                      \
    Form {                                                                                                             \
        #name, since, reinterpret_cast<void*>(static_cast<PFN_##name##_v##since>(name))                                \
    }

const std::initializer_list<Form> kForms{
    STANDIN_FORM(cuInit, 2000),
    STANDIN_FORM(cuDriverGetVersion, 2020),
    STANDIN_FORM(cuGetErrorName, 6000),
    STANDIN_FORM(cuGetErrorString, 6000),
    STANDIN_FORM(cuDeviceGetCount, 2000),
    STANDIN_FORM(cuDeviceGet, 2000),
    STANDIN_FORM(cuDeviceGetName, 2000),
    STANDIN_FORM(cuDeviceGetAttribute, 2000),
    STANDIN_FORM(cuDevicePrimaryCtxRetain, 7000),
    STANDIN_FORM(cuDevicePrimaryCtxRelease, 11000),
    STANDIN_FORM(cuCtxSetCurrent, 4000),
    STANDIN_FORM(cuMemAlloc, 3020),
    STANDIN_FORM(cuMemFree, 3020),
    STANDIN_FORM(cuMemHostAlloc, 2020),
    STANDIN_FORM(cuMemFreeHost, 2000),
    STANDIN_FORM(cuMemcpyHtoDAsync, 3020),
    STANDIN_FORM(cuMemcpyDtoHAsync, 3020),
    STANDIN_FORM(cuMemcpyDtoDAsync, 3020),
    STANDIN_FORM(cuModuleLoadData, 2000),
    STANDIN_FORM(cuModuleUnload, 2000),
    STANDIN_FORM(cuModuleGetFunction, 2000),
    STANDIN_FORM(cuLaunchKernel, 4000),
    STANDIN_FORM(cuStreamCreate, 2000),
    STANDIN_FORM(cuStreamDestroy, 4000),
    STANDIN_FORM(cuStreamSynchronize, 2000),
    STANDIN_FORM(cuStreamWaitEvent, 3020),
    STANDIN_FORM(cuEventCreate, 2000),
    STANDIN_FORM(cuEventDestroy, 4000),
    STANDIN_FORM(cuEventRecord, 2000),
    STANDIN_FORM(cuEventRecordWithFlags, 11010),
    STANDIN_FORM(cuEventSynchronize, 2000),
    // The form of 12.8 has the same signature.
    STANDIN_FORM(cuEventElapsedTime, 2000),
    STANDIN_FORM(cuThreadExchangeStreamCaptureMode, 10010),
    STANDIN_FORM(cuStreamBeginCapture, 10010),
    STANDIN_FORM(cuStreamBeginCaptureToGraph, 12030),
    STANDIN_FORM(cuStreamEndCapture, 10000),
    STANDIN_FORM(cuStreamGetCaptureInfo, 12030),
    STANDIN_FORM(cuStreamUpdateCaptureDependencies, 12030),
    STANDIN_FORM(cuGraphConditionalHandleCreate, 12030),
    STANDIN_FORM(cuGraphAddNode, 12030),
    STANDIN_FORM(cuGraphDestroy, 10000),
    STANDIN_FORM(cuGraphInstantiateWithFlags, 11040),
    STANDIN_FORM(cuGraphUpload, 11010),
    STANDIN_FORM(cuGraphLaunch, 10000),
    STANDIN_FORM(cuGraphExecDestroy, 10000),
};

} // namespace

/// For too early a version, the driver gives an older form or none, and a call of either would go wrong.
CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* symbolStatus) {
    return serve(__func__, Needs::Nothing, [&] {
        *pfn = nullptr;
        const auto refuse = [&](const char* why) {
            throw Refusal(Rule::EntryPointVersion, CUDA_ERROR_INVALID_VALUE, symbol + std::string(why));
        };
        if (cudaVersion > gpu().machine.driverVersion) {
            refuse(" is asked for at a later version than the driver's");
        }
        for (const Form& form : kForms) {
            if (form.name == symbol) {
                if (cudaVersion < form.since) {
                    refuse(" has another signature at that version, or is missing from it");
                }
                *pfn = form.function;
            }
        }
        if (symbolStatus != nullptr) {
            *symbolStatus = *pfn != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
        }
    });
}
