#include "engine/devices/accelerator.h"
#include "engine/measure/local_worker.h"
#include "engine/measure/summary.h"
#include "engine/measure/worker_process.h"
#include "engine/measure/worker_protocol.h"
#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Optional;

/// Tracing has stretched the gaps of this call to 1600 ns, of which launches take half and a copy and a wait an eighth.
RoundResult deviceRound(double untracedNs, double kernelNs, const std::string& shortfall = "") {
    const CallTrace trace{
        .ops = {{.node = "y", .op = "add", .calls = 4, .totalNs = kernelNs},
                {.node = "y", .op = "add", .kind = SpanKind::Launch, .calls = 4, .totalNs = 900, .exposedNs = 800},
                {"h", "download", SpanKind::Transfer, "", "", "", 2, true, 200, 200, 128, "y"},
                {.node = "h", .op = "sync", .kind = SpanKind::Sync, .calls = 3, .totalNs = 5000, .exposedNs = 200}},
        .kernelBusyNs = kernelNs,
        .gapNs = 1600,
        .kernels = 4,
        .deviceTiming = "opencl_events",
        .deviceShortfall = shortfall};
    const RoundResult round{.timings = {.calls = {1, {untracedNs, untracedNs, untracedNs}},
                                        .trace = trace,
                                        .tracedCalls = 1,
                                        .overheadMethod = OverheadMethod::DeviceTimed}};
    return decodeResult(encodeResult(round));
}

TEST(DeviceOverhead, IsTheUntracedTimeLessTheKernels) {
    const std::array rounds{deviceRound(1000, 580), deviceRound(1000, 600), deviceRound(1000, 620)};
    const Point point = summarisePoint({}, rounds);
    ASSERT_TRUE(point.overheadNs) << point.overheadReason;
    EXPECT_EQ(point.overheadMethod, "device_timed");
    EXPECT_NEAR(point.overheadNs->value, 400, 1e-6);
    EXPECT_LT(point.overheadNs->low, 380);
    EXPECT_GT(point.overheadShare->high, 0.42);
    EXPECT_THAT(point.counts, testing::FieldsAre(4, 4, 2, 128, 3));

    const std::vector<OpRecord> ops = summariseOps(point, rounds);
    ASSERT_EQ(ops.size(), 5U);
    EXPECT_EQ(ops[0].exposedNs, std::nullopt);
    EXPECT_THAT(ops[1].exposedNs, Optional(DoubleNear(200, 1e-6)));
    EXPECT_EQ(ops[2].source + std::to_string(ops[2].bytes), "y128");
    EXPECT_EQ(ops[3].totalNs, 5000);
    EXPECT_THAT(ops[3].exposedNs, Optional(DoubleNear(50, 1e-6)));
    EXPECT_THAT(ops[4].exposedNs, Optional(DoubleNear(100, 1e-6)));
}

TEST(DeviceOverhead, IsUnknownWhereItIsNegativeOrRecordsAreMissing) {
    const Point negative = summarisePoint({}, std::array{deviceRound(1000, 1050)});
    EXPECT_FALSE(negative.overheadNs);
    EXPECT_THAT(negative.overheadReason, HasSubstr("-5.0%"));

    const Point spoilt = summarisePoint({}, std::array{deviceRound(1000, 100, "7 records were dropped")});
    EXPECT_FALSE(spoilt.overheadNs);
    EXPECT_THAT(spoilt.overheadReason, HasSubstr("7 records were dropped"));

    const Point partly = summarisePoint({}, std::array{deviceRound(1000, 100, "dropped"), deviceRound(1000, 600)});
    ASSERT_TRUE(partly.overheadNs);
    EXPECT_NEAR(partly.overheadNs->value, 400, 1e-6);
}

Workload doubling() {
    return parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [{"id": "x", "op": "uniform", "shape": [4]},
                                                                      {"id": "y", "op": "expr", "text": "x * 2.0"}]})");
}

/// Its one device throws when it is opened.
template <class Failure>
class FailingBackend final : public Backend {
public:
    void list(DeviceList& list) override { list.devices.push_back({"cuda:0", "gpu", "none"}); }
    std::unique_ptr<Accelerator> open(const DeviceInfo& /*device*/) override { throw Failure("as scripted"); }
};

TEST(DeviceFailures, NoMemorySkipsThePointAndALostDeviceEndsTheWorker) {
    LocalWorker worker(doubling());
    const RoundRequest request{.device = "cuda:0", .budgetNs = 1e9};
    replaceBackend("cuda", std::make_unique<FailingBackend<Unavailable>>());
    EXPECT_EQ(worker.measure(request, 1e9).status, PointStatus::Skipped);
    EXPECT_TRUE(worker.isUsable());

    replaceBackend("cuda", std::make_unique<FailingBackend<DeviceLost>>());
    const RoundResult result = worker.measure(request, 1e9);
    EXPECT_EQ(result.status, PointStatus::Failed);
    EXPECT_EQ(result.reason, "as scripted");
    EXPECT_TRUE(result.isDeviceLost);
    EXPECT_FALSE(worker.isUsable());
}

/// A worker process that runs `commands` when it is asked for a round, and then gives `result` and stays.
class ShellWorker {
public:
    ShellWorker(const std::string& commands, const RoundResult& result) {
        const std::filesystem::path script = m_folder.path() / "worker.sh";
        writeFileAtomically(script, fmt::format("#!/bin/sh\nread w; echo ready; read r\n{}\necho '{}'; read r\n",
                                                commands, encodeResult(result)));
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        m_worker = startWorkerProcess(script, doubling());
    }

    Worker* operator->() const { return m_worker.get(); }

private:
    TemporaryFolder m_folder;
    std::unique_ptr<Worker> m_worker;
};

TEST(DeviceFailures, AProcessThatLostItsDeviceIsNotUsedAgain) {
    for (const bool isLost : {false, true}) {
        const ShellWorker worker("", {.status = PointStatus::Failed, .isDeviceLost = isLost});
        EXPECT_EQ(worker->measure({}, 120e9).status, PointStatus::Failed);
        EXPECT_EQ(worker->isUsable(), !isLost);
    }
}

TEST(DeviceSetUp, AFirstCallHasTheTimeToCompileThatTheWorkerAsksFor) {
    EXPECT_EQ(ShellWorker("echo stage 1.2e+11; sleep 0.5", {})->measure({}, 0.1e9).status, PointStatus::Ok);
    EXPECT_EQ(ShellWorker("echo stage 0; sleep 100", {})->measure({}, 0.1e9).status, PointStatus::Timeout);
}

} // namespace
} // namespace opscope
