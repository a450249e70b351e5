#include "engine/errors.h"
#include "tests/device_fused/watched_device.h"
#include "tests/engine/prepared.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

// Where ops go, why, and what moves, on a real OpenCL device.
namespace opscope::test {
namespace {

using enum Strategy;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kDevice = "opencl:0";

class Placed : public testing::Test {
protected:
    void SetUp() override {
        if (!provideWatchedDevices()) {
            GTEST_SKIP() << "there is no OpenCL device";
        }
    }
};

Prepared onDevice(std::string_view nodes, Strategy strategy = Graph) {
    return {workloadOf(nodes), {.strategy = strategy, .device = kDevice}};
}

OpTotal rowOf(const Prepared& run, std::string_view node, std::string_view op) {
    const auto found = std::ranges::find_if(run.trace().ops, [&](const OpTotal& row) {
        return row.node == node && row.op == op && row.kind != SpanKind::Launch;
    });
    if (found == run.trace().ops.end()) {
        ADD_FAILURE() << "no row for " << op << " in " << node;
        return {};
    }
    return *found;
}

std::int64_t callsOf(const Prepared& run, SpanKind kind) {
    std::int64_t calls = 0;
    for (const OpTotal& row : run.trace().ops) {
        calls += row.kind == kind ? row.calls : 0;
    }
    return calls;
}

/// Halves `start` until it is 1 or less.
std::string halving(double start, std::string_view moreKeys = {}) {
    return fmt::format(R"({{"id": "x", "op": "fill", "shape": [], "value": {}}},
        {{"id": "y", "op": "while", "inputs": ["x"], "test": "v > 1.0", {} "body": {{"args": ["v"], "nodes": [
            {{"id": "w", "op": "expr", "text": "v * 0.5"}}], "outputs": ["w"]}}}})",
                       start, moreKeys);
}

TEST_F(Placed, ResidentDataMovesNothingAndWaitsOnce) {
    const Prepared run = onDevice(mapOver("[5, 4]", "row * 2.0"));
    EXPECT_EQ(rowOf(run, "y/z", "mul").device, kDevice);
    EXPECT_EQ(rowOf(run, "y/z", "mul").calls, 5);
    EXPECT_EQ(run.trace().kernels, 5);
    EXPECT_EQ(callsOf(run, SpanKind::Launch), 5);
    EXPECT_EQ(callsOf(run, SpanKind::Transfer), 0);
    EXPECT_EQ(callsOf(run, SpanKind::Sync), 1);
    EXPECT_EQ(run.values(), Prepared(mapOver("[5, 4]", "row * 2.0"), Graph).values());
}

TEST_F(Placed, DataThatStartsOnTheHostCrossesOverBothWays) {
    const Prepared run(workloadOf(mapOver("[5, 4]", "row * 2.0")), {.device = kDevice, .startsOnHost = true});
    EXPECT_EQ(rowOf(run, "x", "upload").bytes, 80);
    EXPECT_EQ(rowOf(run, "y", "download").bytes, 80);
    EXPECT_EQ(callsOf(run, SpanKind::Sync), 1);
    EXPECT_EQ(run.values(), Prepared(mapOver("[5, 4]", "row * 2.0"), Graph).values());
}

TEST_F(Placed, APinnedNodeGetsCopiesFromAndToItsNeighbours) {
    const Prepared run = onDevice(R"(
        {"id": "x", "op": "fill", "shape": [8], "value": 1},
        {"id": "a", "op": "expr", "text": "x * 2.0"},
        {"id": "b", "op": "expr", "text": "a * 3.0", "device": "cpu"},
        {"id": "y", "op": "expr", "text": "b * b"})",
                                  Fused);
    const OpTotal pinned = rowOf(run, "b", "mul");
    EXPECT_EQ(pinned.requestedDevice, "cpu");
    EXPECT_EQ(pinned.device, "cpu");
    EXPECT_EQ(pinned.reason, "pinned to cpu");
    EXPECT_EQ(rowOf(run, "b", "download").source, "a");
    EXPECT_EQ(rowOf(run, "y", "upload").source, "b");
    EXPECT_EQ(callsOf(run, SpanKind::Transfer), 2);
    EXPECT_EQ(run.values(), std::vector<double>(8, 36));
}

TEST_F(Placed, ANodeCanAskForAnAcceleratorInARunOnTheHost) {
    const Prepared run(mapOver("[5, 4]", "row * 2.0", R"("device": "opencl:0")"), Graph);
    EXPECT_EQ(rowOf(run, "y/z", "mul").device, kDevice);
    EXPECT_EQ(rowOf(run, "y", "upload").calls, 1);
    EXPECT_EQ(rowOf(run, "y", "upload").bytes, 80);
}

TEST_F(Placed, AViewStaysWithItsInputAndSaysSo) {
    const Prepared run = onDevice(R"({"id": "x", "op": "fill", "shape": [4], "value": 2, "device": "cpu"},
                                     {"id": "y", "op": "reshape", "inputs": ["x"], "shape": [2, 2]})");
    EXPECT_EQ(rowOf(run, "y", "reshape").device, "cpu");
    EXPECT_THAT(rowOf(run, "y", "reshape").reason, HasSubstr("moves no data"));
}

TEST_F(Placed, WhatABodyCapturesIsCopiedOnce) {
    const Prepared run = onDevice(R"({"id": "w", "op": "fill", "shape": [4], "value": 2, "device": "cpu"},)" +
                                  mapOver("[5, 4]", "row * w"));
    EXPECT_EQ(rowOf(run, "y/z", "upload").calls, 1);
}

TEST_F(Placed, ACounterStaysOnTheHostSoItsLoopNeverWaits) {
    const Prepared run = onDevice(R"(
        {"id": "x", "op": "fill", "shape": [2], "value": 1},
        {"id": "l", "op": "while", "inputs": [0, "x"], "test": "i < 6", "body": {"args": ["i", "v"], "nodes": [
            {"id": "j", "op": "expr", "text": "i + 1"}, {"id": "w", "op": "expr", "text": "v * 2.0"}],
            "outputs": ["j", "w"]}},
        {"id": "y", "op": "expr", "text": "l.1"})");
    EXPECT_EQ(rowOf(run, "l/j", "add").device, "cpu");
    EXPECT_THAT(rowOf(run, "l/j", "add").reason, HasSubstr("loop counter"));
    EXPECT_EQ(callsOf(run, SpanKind::Sync), 1);
    EXPECT_THAT(run.values(), ElementsAre(64, 64));
}

TEST_F(Placed, ATestOnDataIsReadBackOnEachStepUnlessFused) {
    EXPECT_EQ(callsOf(onDevice(halving(1024), Eager), SpanKind::Sync), 11);
    EXPECT_EQ(callsOf(onDevice(halving(1024), Graph), SpanKind::Sync), 11);
    const Prepared fused = onDevice(halving(1024), Fused);
    EXPECT_EQ(callsOf(fused, SpanKind::Sync), 1);
    EXPECT_EQ(fused.trace().kernels, 1);
}

TEST_F(Placed, UnrollCutsTheReadBacksAndKeepsTheResult) {
    for (const Strategy strategy : {Eager, Graph}) {
        const Prepared run = onDevice(halving(1000, R"("unroll": 4,)"), strategy);
        EXPECT_EQ(callsOf(run, SpanKind::Sync), 4);
        EXPECT_THAT(run.values(), ElementsAre(1000.0 / 1024));
    }
}

TEST_F(Placed, AnUnrolledLoopStillStopsAtMaxSteps) {
    EXPECT_THAT(onDevice(halving(1024, R"("unroll": 4, "max_steps": 10,)")).values(), ElementsAre(1));
    EXPECT_THROW(onDevice(halving(1024, R"("unroll": 4, "max_steps": 9,)")), RunError);
    EXPECT_THROW(onDevice(halving(1024, R"("unroll": 4, "max_steps": 8,)")), RunError);
}

TEST_F(Placed, AnOpWithoutAKernelFallsBackUnlessPlacementIsStrict) {
    const Workload workload = workloadOf(mapOver("[3, 4]", "spin(row, us=1)"));
    const Prepared run(workload, {.device = kDevice});
    EXPECT_EQ(rowOf(run, "y/z", "spin").device, "cpu");
    EXPECT_THAT(rowOf(run, "y/z", "spin").reason, HasSubstr("no kernel"));
    EXPECT_THROW(Prepared(workload, {.device = kDevice, .isPlacementStrict = true}), InputError);
    EXPECT_NO_THROW(Prepared(workloadOf(halving(4)), {.device = kDevice, .isPlacementStrict = true}));
}

TEST_F(Placed, Float64GoesToTheHostOnADeviceWithoutIt) {
    const Workload workload =
        workloadOf(mapOver("[3, 4]", "cast(cast(row, dtype=float64) / 3.0, dtype=float32) * 2.0"));
    const Prepared run(workload, {.strategy = Vectorized, .device = kAsGpuWithoutFloat64});
    EXPECT_EQ(rowOf(run, "y/z", "div").device, "cpu");
    EXPECT_THAT(rowOf(run, "y/z", "div").reason, HasSubstr("no float64"));
    EXPECT_EQ(rowOf(run, "y/z", "mul").device, kAsGpuWithoutFloat64);
    EXPECT_EQ(run.values(), Prepared(workload, {}).values());
}

TEST_F(Placed, ReplayWithoutGraphsRunsAsGraphAndSaysWhy) {
    EXPECT_FALSE(strategyApplies(Replay, kDevice));
    const Prepared run = onDevice(halving(8), Replay);
    EXPECT_THAT(run.reasons(""), HasSubstr("opencl:0 has no graphs"));
    EXPECT_THAT(run.values(), ElementsAre(1));
}

TEST_F(Placed, AFaultOnTheDeviceNamesItsNode) {
    try {
        onDevice(R"({"id": "x", "op": "const", "value": [1, 0]}, {"id": "y", "op": "expr", "text": "4 // x"})");
        ADD_FAILURE() << "it ran";
    } catch (const RunError& error) {
        EXPECT_EQ(error.node(), "y");
    }
}

TEST(Targets, ADeviceThatDoesNotExistIsBadInput) {
    EXPECT_THROW(Prepared(workloadOf(mapOver("[3, 4]", "row")), {.device = "opencl:99"}), InputError);
}

} // namespace
} // namespace opscope::test
