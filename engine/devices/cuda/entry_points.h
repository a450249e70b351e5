#pragma once

// Every function of NVIDIA's that Opscope calls. None is linked: all are looked up at run time.

/// X(name, version). The driver's only export that is used is cuGetProcAddress_v2, which hands these out. The version
/// picks the signature, PFN_name_vVERSION of cudaTypedefs.h.
#define OPSCOPE_CUDA_DRIVER(X)                                                                                         \
    X(cuInit, 2000)                                                                                                    \
    X(cuDriverGetVersion, 2020)                                                                                        \
    X(cuGetErrorName, 6000)                                                                                            \
    X(cuGetErrorString, 6000)                                                                                          \
    X(cuDeviceGetCount, 2000)                                                                                          \
    X(cuDeviceGet, 2000)                                                                                               \
    X(cuDeviceGetName, 2000)                                                                                           \
    X(cuDeviceGetAttribute, 2000)                                                                                      \
    X(cuDevicePrimaryCtxRetain, 7000)                                                                                  \
    X(cuDevicePrimaryCtxRelease, 11000)                                                                                \
    X(cuCtxSetCurrent, 4000)                                                                                           \
    X(cuStreamCreate, 2000)                                                                                            \
    X(cuStreamDestroy, 4000)                                                                                           \
    X(cuStreamSynchronize, 2000)                                                                                       \
    X(cuMemAlloc, 3020)                                                                                                \
    X(cuMemFree, 3020)                                                                                                 \
    X(cuMemHostAlloc, 2020)                                                                                            \
    X(cuMemFreeHost, 2000)                                                                                             \
    X(cuMemcpyHtoDAsync, 3020)                                                                                         \
    X(cuMemcpyDtoHAsync, 3020)                                                                                         \
    X(cuMemcpyDtoDAsync, 3020)                                                                                         \
    X(cuModuleLoadData, 2000)                                                                                          \
    X(cuModuleUnload, 2000)                                                                                            \
    X(cuModuleGetFunction, 2000)                                                                                       \
    X(cuLaunchKernel, 4000)                                                                                            \
    X(cuEventCreate, 2000)                                                                                             \
    X(cuEventDestroy, 4000)                                                                                            \
    X(cuEventRecord, 2000)                                                                                             \
    X(cuEventSynchronize, 2000)                                                                                        \
    X(cuEventElapsedTime, 2000)                                                                                        \
    X(cuStreamBeginCapture, 10010)                                                                                     \
    X(cuStreamEndCapture, 10000)                                                                                       \
    X(cuThreadExchangeStreamCaptureMode, 10010)                                                                        \
    X(cuGraphInstantiateWithFlags, 11040)                                                                              \
    X(cuGraphUpload, 11010)                                                                                            \
    X(cuGraphLaunch, 10000)                                                                                            \
    X(cuGraphDestroy, 10000)                                                                                           \
    X(cuGraphExecDestroy, 10000)

/// Asked only of a driver for CUDA 12.4 or later.
#define OPSCOPE_CUDA_DRIVER_CONDITIONALS(X)                                                                            \
    X(cuStreamGetCaptureInfo, 12030)                                                                                   \
    X(cuStreamUpdateCaptureDependencies, 12030)                                                                        \
    X(cuStreamBeginCaptureToGraph, 12030)                                                                              \
    X(cuGraphConditionalHandleCreate, 12030)                                                                           \
    X(cuGraphAddNode, 12030)

/// X(export), here and below.
#define OPSCOPE_NVRTC(X)                                                                                               \
    X(nvrtcVersion)                                                                                                    \
    X(nvrtcGetErrorString)                                                                                             \
    X(nvrtcGetNumSupportedArchs)                                                                                       \
    X(nvrtcGetSupportedArchs)                                                                                          \
    X(nvrtcCreateProgram)                                                                                              \
    X(nvrtcDestroyProgram)                                                                                             \
    X(nvrtcCompileProgram)                                                                                             \
    X(nvrtcGetProgramLogSize)                                                                                          \
    X(nvrtcGetProgramLog)                                                                                              \
    X(nvrtcGetCUBINSize)                                                                                               \
    X(nvrtcGetCUBIN)

#define OPSCOPE_CUBLAS(X)                                                                                              \
    X(cublasCreate_v2)                                                                                                 \
    X(cublasDestroy_v2)                                                                                                \
    X(cublasSetStream_v2)                                                                                              \
    X(cublasSetWorkspace_v2)                                                                                           \
    X(cublasSgemmStridedBatched)                                                                                       \
    X(cublasDgemmStridedBatched)

/// The kinds of activity are CONCURRENT_KERNEL, MEMCPY, MEMSET, DRIVER, RUNTIME and EXTERNAL_CORRELATION (CUSTOM0).
/// The callbacks are RESOURCE_GRAPHNODE_CREATED and RESOURCE_GRAPHNODE_CLONED: instantiating a graph gives its nodes
/// new ids, which are the ones in the records.
#define OPSCOPE_CUPTI(X)                                                                                               \
    X(cuptiGetVersion)                                                                                                 \
    X(cuptiGetResultString)                                                                                            \
    X(cuptiSubscribe)                                                                                                  \
    X(cuptiUnsubscribe)                                                                                                \
    X(cuptiEnableCallback)                                                                                             \
    X(cuptiGetGraphNodeId)                                                                                             \
    X(cuptiActivityRegisterTimestampCallback)                                                                          \
    X(cuptiActivityRegisterCallbacks)                                                                                  \
    X(cuptiActivityEnable)                                                                                             \
    X(cuptiActivityDisable)                                                                                            \
    X(cuptiActivityPushExternalCorrelationId)                                                                          \
    X(cuptiActivityPopExternalCorrelationId)                                                                           \
    X(cuptiActivityFlushAll)                                                                                           \
    X(cuptiActivityGetNextRecord)                                                                                      \
    X(cuptiActivityGetNumDroppedRecords)
