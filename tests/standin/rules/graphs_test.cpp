// The stand-in's rules for capture, graphs, conditional nodes and cuBLAS, each shown to fire.

#include "tests/standin/gpu/memory.h"
#include "tests/standin/rules/driver_test.h"

#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <thread>
#include <utility>

namespace opscope::standin {
namespace {

using testing::ElementsAre;

/// Counts, and lets a loop go on until the count is a multiple of `period`.
constexpr const char* kCount = R"((int* count, int period, unsigned long long handle) {
    cudaGraphSetConditional(handle, ++*count % period != 0);
})";
constexpr const char* kArm = "(unsigned long long handle) { cudaGraphSetConditional(handle, 1); }";

class Graphs : public DriverTest {
protected:
    void begin(CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL) const {
        EXPECT_EQ(cuStreamBeginCapture(stream, mode), CUDA_SUCCESS);
    }

    CUresult end() { return cuStreamEndCapture(stream, &graph); }

    void expectSpoiled() {
        EXPECT_EQ(end(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
        EXPECT_EQ(graph, nullptr);
    }

    CUresult instantiate() { return cuGraphInstantiateWithFlags(&instance, graph, 0); }

    CUgraphConditionalHandle newCondition() {
        CUstreamCaptureStatus status{};
        cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr, nullptr);
        CUgraphConditionalHandle handle = 0;
        cuGraphConditionalHandleCreate(&handle, graph, context, 1, CU_GRAPH_COND_ASSIGN_DEFAULT);
        return handle;
    }

    /// `stream` is the body's own while `queueBody` runs.
    CUresult addLoop(CUgraphConditionalHandle handle, const std::function<void()>& queueBody) {
        CUstreamCaptureStatus status{};
        const CUgraphNode* before = nullptr;
        std::size_t count = 0;
        cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, &before, nullptr, &count);
        CUgraphNodeParams parameters{};
        parameters.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
        parameters.conditional = {handle, CU_GRAPH_COND_TYPE_WHILE, 1, nullptr, context};
        CUgraphNode node = nullptr;
        if (const CUresult result = cuGraphAddNode(&node, graph, before, nullptr, count, &parameters)) {
            return result;
        }
        cuStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
        CUstream outer = std::exchange(stream, newStream());
        cuStreamBeginCaptureToGraph(stream, parameters.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                    CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
        queueBody();
        return cuStreamEndCapture(std::exchange(stream, outer), nullptr);
    }

    /// The steps of the inner one of two loops, which take 2 and 3 steps each time that they are entered.
    int innerSteps(bool isRearmed) {
        CUfunction count = kernel(kCount);
        CUfunction arm = kernel(kArm);
        const CUdeviceptr counts = upload({0, 0});
        begin();
        const CUgraphConditionalHandle outer = newCondition();
        addLoop(outer, [&] {
            const CUgraphConditionalHandle inner = newCondition();
            if (isRearmed) {
                launch(arm, 1, 1, inner);
            }
            addLoop(inner, [&] { launch(count, 1, 1, counts, 3, inner); });
            launch(count, 1, 1, counts + 4, 2, outer);
        });
        end();
        instantiate();
        cuGraphLaunch(instance, stream);
        return download(counts, 1)[0];
    }

public:
    CUgraph graph = nullptr;
    CUgraphExec instance = nullptr;
};

TEST_F(Graphs, RunAtEachLaunchAndNotAtCapture) {
    CUfunction increment = kernel("(int* y) { ++*y; }");
    const CUdeviceptr y = upload({0});
    begin();
    launch(increment, 1, 1, y);
    end();
    instantiate();
    cuGraphDestroy(graph);
    EXPECT_THAT(download(y, 1), ElementsAre(0));
    cuGraphLaunch(instance, stream);
    cuGraphLaunch(instance, stream);
    EXPECT_THAT(download(y, 1), ElementsAre(2));
}

TEST_F(Graphs, AnInnerLoopHasToBeArmedAgain) {
    EXPECT_EQ(innerSteps(true), 6);
    EXPECT_EQ(innerSteps(false), 3);
}

TEST_F(Graphs, CaptureHasItsOrder) {
    expectBroken(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                 Rule::CaptureSequence);
    expectBroken(end(), CUDA_ERROR_ILLEGAL_STATE, Rule::CaptureSequence);
    begin();
    expectBroken(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_ERROR_ILLEGAL_STATE,
                 Rule::CaptureSequence);
    std::thread([&] {
        cuCtxSetCurrent(context);
        expectBroken(end(), CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, Rule::CaptureSequence);
    }).join();
}

TEST_F(Graphs, AWaitSpoilsACapture) {
    begin();
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, Rule::IllegalInCapture);
    expectSpoiled();

    CUevent event = newEvent();
    cuEventRecord(event, newStream());
    begin();
    expectBroken(cuStreamWaitEvent(stream, event, 0), CUDA_ERROR_STREAM_CAPTURE_ISOLATION, Rule::IllegalInCapture);
    expectSpoiled();

    begin();
    cuEventRecord(event, stream);
    expectBroken(cuEventSynchronize(event), CUDA_ERROR_CAPTURED_EVENT, Rule::IllegalInCapture);
    expectSpoiled();
}

TEST_F(Graphs, AllocationSpoilsACaptureUnlessTheThreadIsRelaxed) {
    CUdeviceptr address = 0;
    begin();
    expectBroken(cuMemAlloc(&address, 4), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, Rule::IllegalInCapture);
    expectSpoiled();

    begin();
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuThreadExchangeStreamCaptureMode(&mode);
    allocate(4);
    EXPECT_EQ(end(), CUDA_SUCCESS);
}

TEST_F(Graphs, OnlyAGlobalCaptureBarsOtherThreads) {
    const auto allocateElsewhere = [&] {
        CUresult result{};
        std::thread([&] {
            CUdeviceptr address = 0;
            cuCtxSetCurrent(context);
            result = cuMemAlloc(&address, 4);
        }).join();
        return result;
    };
    begin();
    EXPECT_EQ(allocateElsewhere(), CUDA_SUCCESS);
    end();
    begin(CU_STREAM_CAPTURE_MODE_GLOBAL);
    expectBroken(allocateElsewhere(), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, Rule::IllegalInCapture);
}

TEST_F(Graphs, ABlockingCaptureBarsTheLegacyStream) {
    const CUdeviceptr block = allocate(8);
    stream = newStream(CU_STREAM_DEFAULT);
    begin();
    expectBroken(cuMemcpyDtoDAsync(block, block + 4, 4, nullptr), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                 Rule::IllegalInCapture);
}

TEST_F(Graphs, AForkHasToBeJoined) {
    const CUdeviceptr block = allocate(8);
    CUstream side = newStream();
    CUevent event = newEvent();
    const auto fork = [&] {
        begin();
        cuEventRecord(event, stream);
        cuStreamWaitEvent(side, event, 0);
        cuMemcpyDtoDAsync(block, block + 4, 4, side);
    };
    fork();
    expectBroken(end(), CUDA_ERROR_STREAM_CAPTURE_UNJOINED, Rule::CaptureSequence);
    fork();
    cuEventRecord(event, side);
    cuStreamWaitEvent(stream, event, 0);
    EXPECT_EQ(end(), CUDA_SUCCESS);
}

TEST_F(Graphs, ABodyHoldsNoEventAndNoPageableCopy) {
    const CUdeviceptr block = allocate(4);
    CUevent event = newEvent();
    int pageable = 0;
    const auto expectRefused = [](CUresult result) {
        expectBroken(result, CUDA_ERROR_NOT_SUPPORTED, Rule::IllegalInBody);
    };
    begin();
    addLoop(newCondition(), [&] { expectRefused(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL)); });
    addLoop(newCondition(), [&] { expectRefused(cuMemcpyDtoHAsync(&pageable, block, 4, stream)); });
}

TEST_F(Graphs, AHandleServesExactlyOneNodeOfOneInstance) {
    begin();
    const CUgraphConditionalHandle handle = newCondition();
    EXPECT_EQ(addLoop(handle, [] {}), CUDA_SUCCESS);
    expectBroken(addLoop(handle, [] {}), CUDA_ERROR_INVALID_VALUE, Rule::ConditionalHandle);
    end();
    EXPECT_EQ(instantiate(), CUDA_SUCCESS);
    expectBroken(instantiate(), CUDA_ERROR_NOT_SUPPORTED, Rule::ConditionalHandle);

    begin();
    newCondition();
    end();
    expectBroken(instantiate(), CUDA_ERROR_INVALID_VALUE, Rule::ConditionalHandle);
    expectBroken(run(kernel(kArm), 1, 1, handle), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::ConditionalHandle);
}

TEST_F(Graphs, OnlyOneThreadSetsACondition) {
    CUfunction arm = kernel(kArm);
    begin();
    const CUgraphConditionalHandle handle = newCondition();
    addLoop(handle, [&] { launch(arm, 1, 2, handle); });
    end();
    instantiate();
    cuGraphLaunch(instance, stream);
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_LAUNCH_FAILED, Rule::Race);
}

class Blas : public Graphs {
protected:
    static std::vector<int> bitsOf(const std::vector<float>& values) {
        std::vector<int> bits(values.size());
        std::ranges::transform(values, bits.begin(), std::bit_cast<int, float>);
        return bits;
    }

    void SetUp() override {
        Graphs::SetUp();
        cublasCreate(&handle);
        cublasSetStream(handle, stream);
        operands = upload(bitsOf({1, 2, 3, 4, 10, 100}));
        result = allocate(8);
    }

    /// A matrix of two by two, times a column.
    cublasStatus_t multiply(cublasOperation_t operation = CUBLAS_OP_N, int leading = 2) const {
        const float one = 1;
        const float zero = 0;
        return cublasSgemmStridedBatched(handle, operation, CUBLAS_OP_N, 2, 1, 2, &one, pointerTo<float>(operands),
                                         leading, 0, pointerTo<float>(operands + 16), 2, 0, &zero,
                                         pointerTo<float>(result), 2, 0, 1);
    }

public:
    cublasHandle_t handle = nullptr;
    CUdeviceptr operands = 0;
    CUdeviceptr result = 0;
};

TEST_F(Blas, GoesColumnByColumn) {
    multiply();
    EXPECT_EQ(download(result, 2), bitsOf({310, 420}));
    multiply(CUBLAS_OP_T);
    EXPECT_EQ(download(result, 2), bitsOf({210, 430}));
}

TEST_F(Blas, ChecksItsMatrices) {
    expectBroken(multiply(CUBLAS_OP_N, 1), CUBLAS_STATUS_INVALID_VALUE, Rule::BadArgument);
    multiply(CUBLAS_OP_N, 5);
    expectBroken(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS, Rule::OutOfBounds);
}

TEST_F(Blas, NeedsAWorkspaceUnderCaptureWhichSettingTheStreamDrops) {
    const CUdeviceptr workspace = allocate(1024);
    expectBroken(cublasSetWorkspace(handle, pointerTo(workspace + 16), 512), CUBLAS_STATUS_INVALID_VALUE,
                 Rule::BadArgument);
    cublasSetWorkspace(handle, pointerTo(workspace), 1024);
    begin();
    EXPECT_EQ(multiply(), CUBLAS_STATUS_SUCCESS);
    cublasSetStream(handle, stream);
    expectBroken(multiply(), CUBLAS_STATUS_EXECUTION_FAILED, Rule::BlasWorkspace);
}

} // namespace
} // namespace opscope::standin
