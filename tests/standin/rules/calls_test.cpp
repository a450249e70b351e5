// The stand-in's rules for contexts, memory, streams, events and kernels, each shown to fire.

#include "tests/standin/gpu/memory.h"
#include "tests/standin/rules/driver_test.h"

#include <cupti_activity.h>

#include <array>
#include <thread>

namespace opscope::standin {
namespace {

using testing::ElementsAre;

constexpr int kGarbageInt = 0x01010101 * kGarbage;
constexpr const char* kFill = "(int* y, int value) { y[blockIdx.x * blockDim.x + threadIdx.x] = value; }";

using Calls = DriverTest;

TEST_F(Calls, TheDeviceSaysWhatItIs) {
    std::array<char, 64> name{};
    cuDeviceGetName(name.data(), name.size(), 0);
    EXPECT_THAT(name.data(), testing::HasSubstr("Stand-in"));
}

TEST_F(Calls, NeedCuInit) {
    restart();
    int count = 0;
    expectBroken(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED, Rule::NotInitialized);
}

TEST_F(Calls, NeedAContextOnEachThread) {
    std::thread([&] {
        expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_CONTEXT, Rule::NoContext);
        cuCtxSetCurrent(context);
        EXPECT_EQ(cuStreamSynchronize(stream), CUDA_SUCCESS);
    }).join();
    cuDevicePrimaryCtxRelease(0);
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_CONTEXT, Rule::NoContext);
}

TEST_F(Calls, EntryPointsGoByVersion) {
    start({.driverVersion = 12020});
    void* function = nullptr;
    const auto find = [&](const char* name, int version) {
        return cuGetProcAddress(name, &function, version, 0, nullptr);
    };
    expectBroken(find("cuGraphAddNode", 12030), CUDA_ERROR_INVALID_VALUE, Rule::EntryPointVersion);
    expectBroken(find("cuMemAlloc", 2000), CUDA_ERROR_INVALID_VALUE, Rule::EntryPointVersion);
    EXPECT_EQ(find("cuMemAlloc", 3020), CUDA_SUCCESS);
    EXPECT_EQ(function, reinterpret_cast<void*>(cuMemAlloc));
    EXPECT_EQ(find("cuMemAlloc_v2", 3020), CUDA_SUCCESS);
    EXPECT_EQ(function, nullptr);
}

TEST_F(Calls, HandlesDieWithTheirObjects) {
    EXPECT_THAT(liveObjects(), testing::Contains(testing::Pair("streams", 1)));
    cuStreamDestroy(stream);
    EXPECT_THAT(liveObjects(), ElementsAre(testing::Pair("holds on the context", 1)));
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE, Rule::BadHandle);
    const CUdeviceptr block = allocate(4);
    cuMemFree(block);
    expectBroken(cuMemFree(block), CUDA_ERROR_INVALID_VALUE, Rule::BadHandle);
}

TEST_F(Calls, AllocationsAreNeitherEmptyNorEndless) {
    CUdeviceptr address = 0;
    expectBroken(cuMemAlloc(&address, 0), CUDA_ERROR_INVALID_VALUE, Rule::EmptyAllocation);
    EXPECT_EQ(cuMemAlloc(&address, Machine().memoryBytes + 1), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST_F(Calls, FreshMemoryHoldsGarbage) {
    EXPECT_THAT(download(allocate(8), 2), testing::Each(kGarbageInt));
}

TEST_F(Calls, TheHostCannotReadTheDevice) {
    const CUdeviceptr address = upload({7});
    ASSERT_THAT(download(address, 1), ElementsAre(7));
    EXPECT_DEATH(std::exit(*pointerTo<volatile int>(address)), "");
}

TEST_F(Calls, CopiesStayWithinLiveBlocks) {
    const CUdeviceptr block = allocate(8);
    std::array<int, 3> host{};
    const auto expectRefused = [](CUresult result) {
        expectBroken(result, CUDA_ERROR_INVALID_VALUE, Rule::OutOfBounds);
    };
    expectRefused(cuMemcpyHtoDAsync(block, host.data(), 9, stream));
    expectRefused(cuMemcpyDtoHAsync(host.data(), block - 1, 4, stream));
    expectRefused(cuMemcpyDtoDAsync(block, addressOf(host.data()), 4, stream));
    expectRefused(cuMemcpyDtoHAsync(pointerTo(block), block + 4, 4, stream));
    expectBroken(cuMemcpyDtoDAsync(block, block + 2, 4, stream), CUDA_ERROR_INVALID_VALUE, Rule::BadArgument);

    cuMemcpyDtoHAsync(host.data(), block, 8, stream);
    cuMemFree(block);
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::OutOfBounds);
}

TEST_F(Calls, ADownloadArrivesOnlyAtASync) {
    int value = 0;
    cuMemcpyDtoHAsync(&value, upload({7}), sizeof value, stream);
    cuStreamSynchronize(newStream());
    EXPECT_EQ(value, 0);
    cuStreamSynchronize(stream);
    EXPECT_EQ(value, 7);
}

TEST_F(Calls, PinnedMemoryIsReadLateAndPageableMemoryAtOnce) {
    int* pinned = nullptr;
    cuMemHostAlloc(reinterpret_cast<void**>(&pinned), sizeof(int), 0);
    int pageable = *pinned = 1;
    const CUdeviceptr block = allocate(8);
    cuMemcpyHtoDAsync(block, pinned, 4, stream);
    cuMemcpyHtoDAsync(block + 4, &pageable, 4, stream);
    pageable = *pinned = 2;
    EXPECT_THAT(download(block, 2), ElementsAre(2, 1));
}

TEST_F(Calls, StreamsAreOrderedOnlyByEvents) {
    const CUdeviceptr block = allocate(4);
    cuMemcpyDtoDAsync(block, upload({7}), 4, stream);
    CUevent copied = newEvent();
    cuEventRecord(copied, stream);
    stream = newStream();
    EXPECT_THAT(download(block, 1), ElementsAre(kGarbageInt));
    cuStreamWaitEvent(stream, copied, 0);
    EXPECT_THAT(download(block, 1), ElementsAre(7));
}

TEST_F(Calls, AnUploadMustNotOverwriteWhatAQueuedKernelUses) {
    const CUdeviceptr block = allocate(8);
    CUstream second = newStream();
    CUevent used = newEvent();
    const auto overwrite = [&] {
        const int value = 1;
        cuMemcpyHtoDAsync(block, &value, sizeof value, second);
        return cuStreamSynchronize(second);
    };
    launch(kernel(kFill), 1, 1, block + 4, 7);
    cuEventRecord(used, stream);
    cuEventSynchronize(used);
    EXPECT_EQ(overwrite(), CUDA_SUCCESS);
    launch(kernel(kFill), 1, 1, block + 4, 7);
    expectBroken(overwrite(), CUDA_ERROR_LAUNCH_FAILED, Rule::StreamRace);
}

TEST_F(Calls, AKernelMustNotUseWhatIsStillBeingUploaded) {
    const CUdeviceptr block = upload({7});
    stream = newStream();
    expectBroken(run(kernel(kFill), 1, 1, block, 7), CUDA_ERROR_LAUNCH_FAILED, Rule::StreamRace);
}

TEST_F(Calls, EventsHaveTimesOnlyOnceTheyHaveHappened) {
    float milliseconds = 0;
    CUevent timed = newEvent();
    CUevent untimed = newEvent(CU_EVENT_DISABLE_TIMING);
    expectBroken(cuEventElapsedTime(&milliseconds, timed, timed), CUDA_ERROR_INVALID_HANDLE, Rule::BadHandle);
    cuEventRecord(untimed, stream);
    cuEventRecord(timed, stream);
    expectBroken(cuEventElapsedTime(&milliseconds, timed, timed), CUDA_ERROR_NOT_READY, Rule::EventNotReady);
    cuEventSynchronize(timed);
    EXPECT_EQ(cuEventElapsedTime(&milliseconds, timed, timed), CUDA_SUCCESS);
    expectBroken(cuEventElapsedTime(&milliseconds, untimed, timed), CUDA_ERROR_INVALID_HANDLE, Rule::BadHandle);
}

TEST_F(Calls, ImagesHaveToSuitTheDeviceAndTheDriver) {
    CUmodule module = nullptr;
    const auto load = [&](const char* architecture) {
        return cuModuleLoadData(&module, compile("", architecture).data());
    };
    expectBroken(load("-arch=sm_75"), CUDA_ERROR_NO_BINARY_FOR_GPU, Rule::BadImage);
    expectBroken(load("-arch=compute_90"), CUDA_ERROR_INVALID_IMAGE, Rule::BadImage);
    start({.driverVersion = 12080});
    expectBroken(load("-arch=sm_90"), CUDA_ERROR_INVALID_IMAGE, Rule::BadImage);
}

TEST_F(Calls, TracingNeedsItsBuffersFirst) {
    expectBroken(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY), CUPTI_ERROR_INVALID_OPERATION, Rule::TracerOrder);
}

using Kernels = DriverTest;

TEST_F(Kernels, RunEveryThread) {
    const CUdeviceptr y = allocate(4 * 201);
    EXPECT_EQ(run(kernel(kFill), 5, 40, y, 3), CUDA_SUCCESS);
    std::vector<int> expected(200, 3);
    expected.push_back(kGarbageInt);
    EXPECT_EQ(download(y, 201), expected);
}

TEST_F(Kernels, NeedALegalShape) {
    CUfunction fill = kernel(kFill);
    for (const auto& [blocks, threads] : {std::pair{0U, 1U}, {1, 0}, {1U << 31, 1}, {1, 1025}, {1, 257}}) {
        expectBroken(launch(fill, blocks, threads, allocate(4), 0), CUDA_ERROR_INVALID_VALUE, Rule::LaunchShape);
    }
}

TEST_F(Kernels, StopOneByteOutOfBoundsAndTheErrorSticks) {
    expectBroken(run(kernel(kFill), 1, 3, allocate(11), 0), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::OutOfBounds);
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(Kernels, CannotTouchTheHost) {
    int host = 0;
    expectBroken(run(kernel(kFill), 1, 1, &host, 1), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::OutOfBounds);
    EXPECT_EQ(host, 0);
}

TEST_F(Kernels, CannotTouchFreedMemory) {
    const CUdeviceptr y = allocate(4);
    launch(kernel(kFill), 1, 1, y, 0);
    cuMemFree(y);
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::OutOfBounds);
}

TEST_F(Kernels, NeedWideLoadsAligned) {
    CUfunction wide = kernel("(int* x) { struct __align__(16) V { int v[4]; }; V all = *(V*)x; x[0] = all.v[3]; }");
    const CUdeviceptr x = allocate(32);
    EXPECT_EQ(run(wide, 1, 1, x + 16), CUDA_SUCCESS);
    expectBroken(run(wide, 1, 1, x + 8), CUDA_ERROR_MISALIGNED_ADDRESS, Rule::Misaligned);
}

TEST_F(Kernels, ShuffleWithinAWarpAndShareThroughABarrier) {
    CUfunction sums = kernel(R"((int* y) {
        __shared__ int ofWarp[3];
        int sum = threadIdx.x;
        for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
        if (threadIdx.x % 32 == 0) ofWarp[threadIdx.x / 32] = sum;
        __syncthreads();
        if (threadIdx.x < 3) y[threadIdx.x] = ofWarp[2 - threadIdx.x];
    })");
    const CUdeviceptr y = allocate(12);
    EXPECT_EQ(run(sums, 1, 64, y), CUDA_SUCCESS);
    EXPECT_THAT(download(y, 3), ElementsAre(kGarbageInt, 1520, 496));
}

TEST_F(Kernels, MustNotRace) {
    for (const auto& [blocks, threads] : {std::pair{2U, 1U}, {1, 2}}) {
        start({});
        expectBroken(run(kernel("(int* y) { ++*y; }"), blocks, threads, allocate(4)), CUDA_ERROR_LAUNCH_FAILED,
                     Rule::Race);
    }
}

TEST_F(Kernels, MustNotPartWaysAtABarrierOrAShuffle) {
    for (const int shuffles : {0, 1}) {
        start({});
        CUfunction parting = kernel(R"((int shuffles) {
            if (threadIdx.x == 0) __syncthreads(); else if (shuffles) __shfl_sync(~0u, 0, 0); else __syncthreads();
        })");
        expectBroken(run(parting, 1, 32, shuffles), CUDA_ERROR_LAUNCH_FAILED, Rule::Divergence);
    }
}

} // namespace
} // namespace opscope::standin
