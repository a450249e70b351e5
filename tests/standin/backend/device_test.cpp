// The real CUDA back end on the stand-in: libraries, copies, failures, traces and barriers.

#include "kernels/device/device_ops.h"
#include "tests/standin/backend/machine.h"

#include <cuda.h>
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <thread>

namespace opscope::standin {
namespace {

using test::mapOver;
using test::Prepared;
using test::workloadOf;
using testing::HasSubstr;

ExecutionOptions onDevice(Strategy strategy) {
    return {.strategy = strategy, .device = kDevice};
}

constexpr std::string_view kProduct = R"(
    {"id": "a", "op": "uniform", "shape": [3, 5, 4], "seed": 1},
    {"id": "b", "op": "uniform", "shape": [3, 4, 2], "seed": 2},
    {"id": "y", "op": "matmul", "inputs": ["a", "b"]})";

TEST(Device, SaysThatItIsAStandInAndServesEveryStrategy) {
    EXPECT_THAT(requireDevice(kDevice).model, HasSubstr("Stand-in"));
    for (const StrategyInfo& info : strategies()) {
        EXPECT_TRUE(strategyApplies(info.strategy, kDevice)) << info.name;
    }
}

TEST(Device, MultipliesMatricesWithCublas) {
    for (const Strategy strategy : test::kHostStrategies) {
        Prepared prepared(workloadOf(kProduct), onDevice(strategy));
        const Counts counts = countsOfACall(prepared);
        EXPECT_EQ(counts.blasCalls, 1) << strategyName(strategy);
        EXPECT_EQ(counts.kernelLaunches, 0) << strategyName(strategy);
        expectHostValues(prepared, workloadOf(kProduct));
    }
}

TEST(Device, MultipliesMatricesItselfWithoutCublas) {
    CudaLibraryPaths libraries = allLibraries();
    libraries.cublas.clear();
    useMachine({}, libraries);
    Prepared prepared(workloadOf(kProduct), onDevice(Strategy::Graph));
    EXPECT_EQ(countsOfACall(prepared).blasCalls, 0);
    expectHostValues(prepared, workloadOf(kProduct));
}

// PoCL's optimizer gets these two wrong when a block shares a row, so they are checked here with real barriers.
TEST(Device, FusesReductionsThatABlockShares) {
    for (const std::string& nodes :
         {mapOver("[3, 50, 4]", "sum(row * 2.0, axis=0) + mean(row * row) + sum(std(row, axis=1))"),
          mapOver("[2, 1000003]", "(row - mean(row)) / (std(row) + 1e-6) + 3.0")}) {
        Prepared prepared(workloadOf(nodes), onDevice(Strategy::Fused));
        EXPECT_EQ(countsOfACall(prepared).kernelLaunches, 1);
        expectHostValues(prepared, workloadOf(nodes));
    }
}

TEST(Device, CopiesOnEachCallOnlyIfDataStartsOnTheHost) {
    const Workload workload = workloadOf(mapOver("[5, 7]", "row + row"));
    for (const Strategy strategy : {Strategy::Graph, Strategy::Replay}) {
        for (const int copies : {0, 1}) {
            SCOPED_TRACE(strategyName(strategy));
            Prepared prepared(workload, {.strategy = strategy, .device = kDevice, .startsOnHost = copies == 1});
            const Counts counts = countsOfACall(prepared);
            EXPECT_EQ(counts.uploads, copies);
            EXPECT_EQ(counts.downloads, copies);
            EXPECT_EQ(prepared.calls("x", "upload"), copies);
            EXPECT_EQ(prepared.calls("y", "download"), copies);
            std::int64_t bytes = 0;
            for (const OpTotal& row : prepared.trace().ops) {
                bytes += row.bytes;
            }
            EXPECT_EQ(bytes, copies * 2 * 5 * 7 * 4);
            expectHostValues(prepared, workload);
        }
    }
}

/// More than all the staging memory, so that it has to be used again while copies are queued.
TEST(Device, StagesLargeCopiesWithoutMixingThem) {
    Accelerator& device = openAccelerator(kDevice);
    std::vector<std::int32_t> sent((std::size_t{70} << 18) + 3);
    std::iota(sent.begin(), sent.end(), 0);
    const std::size_t bytes = sent.size() * sizeof sent[0];
    std::vector<std::int32_t> buffer = sent;
    void* memory = device.allocate(bytes, false);
    device.upload({}, memory, buffer.data(), bytes);
    std::memset(buffer.data(), 0, bytes);
    device.download({}, buffer.data(), memory, bytes);
    device.synchronize();
    device.release(memory);
    EXPECT_TRUE(buffer == sent);
}

TEST(Device, ServesAnyThread) {
    const Workload workload = workloadOf(kProduct);
    for (const Strategy strategy : {Strategy::Eager, Strategy::Replay}) {
        std::optional<Prepared> prepared;
        std::thread([&] { prepared.emplace(workload, onDevice(strategy)); }).join();
        std::thread([&] { prepared->executable().call(); }).join();
        std::thread([&] { expectHostValues(*prepared, workload); }).join();
        std::thread([&] { prepared.reset(); }).join();
    }
}

TEST(Device, IsUnavailableOnceItsMemoryRunsOutAndUsableAfterwards) {
    useMachine({.memoryBytes = 100'000});
    // The input fits, and the result does not.
    const auto doubling = [](const char* shape) { return workloadOf(mapOver(shape, "row + row")); };
    for (const StrategyInfo& info : strategies()) {
        SCOPED_TRACE(info.name);
        EXPECT_THAT([&] { Prepared(doubling("[2, 8000]"), onDevice(info.strategy)); },
                    testing::ThrowsMessage<Unavailable>(HasSubstr("memory")));
        expectHostValues(Prepared(doubling("[2, 80]"), onDevice(info.strategy)), doubling("[2, 80]"));
    }
}

TEST(Device, IsLostAfterAStickyError) {
    for (const StrategyInfo& info : strategies()) {
        SCOPED_TRACE(info.name);
        {
            Prepared prepared(workloadOf(mapOver("[5, 7]", "row + row")), onDevice(info.strategy));
            failNextWork(CUDA_ERROR_ILLEGAL_ADDRESS);
            EXPECT_THAT([&] { prepared.executable().call(); },
                        testing::ThrowsMessage<DeviceLost>(HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS")));
            EXPECT_THROW(prepared.executable().call(), DeviceLost);
        }
        // A lost device can free nothing.
        useMachine({});
    }
}

TEST(Device, TracesWorkToItsDrawnNodeWithCuptiOrWithEvents) {
    const Workload workload = workloadOf(R"(
        {"id": "x", "op": "uniform", "shape": [4, 3, 3], "seed": 1},
        {"id": "twice", "op": "add", "inputs": ["x", "x"]},
        {"id": "y", "op": "map", "inputs": ["twice"], "body": {"args": ["m"],
         "nodes": [{"id": "square", "op": "matmul", "inputs": ["m", "m"]}], "outputs": ["square"]}})");
    for (const auto& [strategy, hasCupti] :
         {std::pair{Strategy::Graph, true}, {Strategy::Graph, false}, {Strategy::Replay, true}}) {
        CudaLibraryPaths libraries = allLibraries();
        libraries.cupti = hasCupti ? libraries.cupti : "";
        useMachine({}, libraries);
        Prepared prepared(workload, onDevice(strategy));
        EXPECT_EQ(prepared.trace().deviceTiming, hasCupti ? "cupti" : "cuda_events");
        EXPECT_EQ(prepared.trace().deviceShortfall, "");
        EXPECT_EQ(deviceSpans(prepared, "twice"), 1);
        EXPECT_EQ(deviceSpans(prepared, "y/square"), 4);
    }
}

/// The library's kernel that sums each of 16 rows, so that each block reduces more than once.
class RowSums {
public:
    explicit RowSums(Accelerator& device) : m_device(device) {
        const TensorType input{DType::Float32, {kRows, kColumns}};
        const TensorType output{DType::Float32, {kRows}};
        const std::array inputs{&input};
        const DeviceProgram program = device::planOp({OpCode::Sum, {.axis = 1}, inputs, output}, device.traits());
        EXPECT_EQ(program.launches.size(), 1);
        m_launch = program.launches.at(0);
        m_launch.numbers.insert(m_launch.numbers.begin(), 0);
    }

    const std::string& text() const { return m_launch.source->text; }

    /// Over rows of ones, with this text in place of its own.
    std::vector<float> run(const std::string& text) const {
        std::vector<float> values(kRows * kColumns, 1);
        const std::array memory{m_device.allocate(values.size() * sizeof(float), false),
                                m_device.allocate(kRows * sizeof(float), false), m_device.allocate(4, false)};
        std::vector<const void*> buffers;
        buffers.reserve(m_launch.buffers.size() + 1);
        for (const int index : m_launch.buffers) {
            buffers.push_back(memory.at(index));
        }
        buffers.push_back(memory.back());
        const auto source = std::make_shared<const DeviceSource>(DeviceSource{m_launch.source->entryName, text});
        m_device.upload({}, memory[0], values.data(), values.size() * sizeof(float));
        m_device.launch({}, m_device.function(source), m_launch.blocks, m_launch.threads, buffers, m_launch.numbers);
        values.resize(kRows);
        m_device.download({}, values.data(), memory[1], kRows * sizeof(float));
        m_device.synchronize();
        for (void* block : memory) {
            m_device.release(block);
        }
        return values;
    }

    static constexpr std::int64_t kRows = 16;
    static constexpr std::int64_t kColumns = 2048;

private:
    Accelerator& m_device;
    KernelLaunch m_launch;
};

TEST(Device, FailsIfEitherBarrierOfARealReductionIsDeleted) {
    const RowSums intact(openAccelerator(kDevice));
    const std::string& text = intact.text();
    EXPECT_THAT(intact.run(text), testing::Each(RowSums::kColumns));

    const std::string barrier = "BARRIER();";
    const std::size_t first = text.find(barrier);
    for (const std::size_t at : {first, text.find(barrier, first + 1)}) {
        EXPECT_THROW(RowSums(openAccelerator(kDevice)).run(std::string(text).erase(at, barrier.size())), DeviceLost);
        EXPECT_THAT(takeViolations(), testing::ElementsAre(testing::Field(&Violation::rule, Rule::Race)));
        useMachine({});
    }
}

TEST(Device, GivesEverythingBackWhenItCloses) {
    {
        const std::unique_ptr<Accelerator> device = openPrivately();
        const RowSums sums(*device);
        device->startTrace();
        sums.run(sums.text());
        const TensorType matrix{DType::Float32, {2, 2}};
        EXPECT_TRUE(device->libraryCall({OpCode::MatMul, {}, std::array{&matrix, &matrix}, matrix}));

        GraphCapture& capture = *device->graphCapture();
        void* flag = device->allocate(1, false);
        capture
            .capture([&] { capture.captureIf({}, flag, true, [&] { device->release(device->allocate(8, false)); }); })
            ->launch({});
        device->release(flag);
    }
    EXPECT_THAT(liveObjects(), testing::IsEmpty());
}

} // namespace
} // namespace opscope::standin
