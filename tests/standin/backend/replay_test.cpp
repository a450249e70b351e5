// The replay strategy on the real CUDA back end, as the stand-in sees it.

#include "engine/errors.h"
#include "tests/standin/backend/machine.h"

#include <gmock/gmock.h>

namespace opscope::standin {
namespace {

using test::mapOver;
using test::Prepared;
using test::workloadOf;
using testing::HasSubstr;

const ExecutionOptions kReplay{.strategy = Strategy::Replay, .device = kDevice};

/// Takes 10 steps, which is just what it may.
constexpr std::string_view kHalving = R"(
    {"id": "x", "op": "const", "value": [700.0, 3.0, 20.0]},
    {"id": "y", "op": "while", "inputs": ["x"], "test": "max(v) > 1.0", "max_steps": 10,
     "body": {"args": ["v"], "nodes": [{"id": "half", "op": "expr", "text": "v * 0.5"}], "outputs": ["half"]}})";

/// The inner loop takes another number of steps each time, and none the last time.
constexpr std::string_view kNestedLoops = R"(
    {"id": "x", "op": "const", "value": [40.0, 3.0]},
    {"id": "outer", "op": "while", "inputs": ["x", 0.0], "test": "max(v) > 0.2", "body": {"args": ["v", "total"],
     "nodes": [
        {"id": "inner", "op": "while", "inputs": ["v", "total"], "test": "max(u) > 1.0", "body": {"args": ["u", "n"],
         "nodes": [{"id": "a", "op": "expr", "text": "u * 0.5"}, {"id": "b", "op": "expr", "text": "n + 1.0"}],
         "outputs": ["a", "b"]}},
        {"id": "next", "op": "expr", "text": "v * 0.25"}],
     "outputs": ["next", "inner.1"]}},
    {"id": "y", "op": "add", "inputs": ["outer.0", "outer.1"]})";

constexpr std::string_view kSwappingLoop = R"(
    {"id": "x", "op": "const", "value": [1.0, 2.0]},
    {"id": "w", "op": "const", "value": [30.0, 50.0]},
    {"id": "l", "op": "while", "inputs": ["x", "w", "x"], "test": "max(c) < 10.0", "body": {"args": ["a", "b", "c"],
     "nodes": [{"id": "twice", "op": "expr", "text": "c + c"}], "outputs": ["b", "a", "twice"]}},
    {"id": "less", "op": "sub", "inputs": ["l.0", "l.1"]},
    {"id": "y", "op": "mul", "inputs": ["less", "l.2"]})";

constexpr std::string_view kBranches = R"(
    {"id": "x", "op": "const", "value": [[1.0, 2.0], [-3.0, -4.0], [5.0, 6.0]]},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "nodes": [
        {"id": "up", "op": "expr", "text": "max(row) > 0.0"},
        {"id": "c", "op": "cond", "inputs": ["up"],
         "then": {"args": [], "nodes": [{"id": "a", "op": "expr", "text": "row * 0.5"}], "outputs": ["a"]},
         "else": {"args": [], "nodes": [{"id": "b", "op": "expr", "text": "row + row"}], "outputs": ["b"]}}],
     "outputs": ["c"]}})";

constexpr std::string_view kProductInALoop = R"(
    {"id": "x", "op": "const", "value": [[1.0, 2.0], [0.5, 3.0]]},
    {"id": "y", "op": "while", "inputs": ["x"], "test": "max(v) < 1000.0",
     "body": {"args": ["v"], "nodes": [{"id": "p", "op": "expr", "text": "v @ x"}], "outputs": ["p"]}})";

std::string allReasons(const Prepared& prepared) {
    std::string text;
    for (const OpTotal& row : prepared.trace().ops) {
        text += row.op == "replay" ? row.node + ": " + row.reason : "";
    }
    return text;
}

/// Prepared has made a plain call and then a traced one.
void expectOneLaunch(const Workload& workload) {
    Prepared prepared(workload, kReplay);
    EXPECT_EQ(allReasons(prepared), "");
    expectHostValues(prepared, workload);
    for (int call = 0; call < 2; ++call) {
        const Counts counts = countsOfACall(prepared);
        EXPECT_EQ(counts.graphLaunches, 1);
        EXPECT_EQ(counts.syncs, 1);
        EXPECT_EQ(counts.kernelLaunches + counts.blasCalls + counts.deviceCopies + counts.uploads + counts.allocations,
                  0);
        EXPECT_LE(counts.downloads, 1) << "only the fault word may come back";
        expectHostValues(prepared, workload);
    }
}

void expectFallback(const Workload& workload, const std::string& reason) {
    Prepared prepared(workload, kReplay);
    EXPECT_THAT(allReasons(prepared), testing::AllOf(HasSubstr("not captured"), HasSubstr(reason)));
    EXPECT_EQ(countsOfACall(prepared).graphLaunches, 0);
    expectHostValues(prepared, workload);
}

TEST(Replay, IsOneLaunchForAMap) {
    expectOneLaunch(workloadOf(mapOver("[5, 7]", "row * 0.5 + row")));
}

TEST(Replay, IsOneLaunchForALoopThatDependsOnData) {
    expectOneLaunch(workloadOf(kHalving));
}

TEST(Replay, IsOneLaunchForALoopInsideAMap) {
    expectOneLaunch(caseNamed("loops/collatz-in-map"));
}

TEST(Replay, IsOneLaunchForNestedLoops) {
    expectOneLaunch(workloadOf(kNestedLoops));
}

TEST(Replay, IsOneLaunchForALoopThatSwapsItsValues) {
    expectOneLaunch(workloadOf(kSwappingLoop));
}

TEST(Replay, IsOneLaunchForBranches) {
    expectOneLaunch(workloadOf(kBranches));
}

TEST(Replay, IsOneLaunchForCublasInALoop) {
    expectOneLaunch(workloadOf(kProductInALoop));
    EXPECT_EQ(liveObjects()["cuBLAS handles"], 1);
}

TEST(Replay, FallsBackForARaggedMap) {
    expectFallback(caseNamed("maps/ragged"), "depends on data");
}

TEST(Replay, FallsBackForAHostCall) {
    expectFallback(caseNamed("maps/host-call"), "y/h");
}

TEST(Replay, NeedsADriverForCuda124OnlyForLoopsAndBranches) {
    useMachine({.driverVersion = 12020, .nvrtcVersion = 12020});
    expectFallback(workloadOf(kHalving), "12.4");
    expectFallback(workloadOf(kBranches), "12.4");
    expectOneLaunch(workloadOf(mapOver("[5, 7]", "row * 0.5 + row")));

    useMachine({.driverVersion = 12040, .nvrtcVersion = 12040});
    expectOneLaunch(workloadOf(kHalving));
}

TEST(Replay, NamesTheLoopThatPassesMaxStepsInsideTheGraph) {
    std::string nodes(kNestedLoops);
    // The inner loop needs 6 steps the first time.
    nodes.insert(nodes.find(R"("test": "max(u))"), R"("max_steps": 5, )");
    takeCounts();
    try {
        const Prepared prepared(workloadOf(nodes), kReplay);
        FAIL() << "the call should have failed";
    } catch (const RunError& error) {
        EXPECT_EQ(error.node(), "outer/inner");
        EXPECT_THAT(error.what(), HasSubstr("max_steps"));
    }
    EXPECT_EQ(takeCounts().graphLaunches, 1);
}

TEST(Replay, SavesTheSyncThatGraphPaysOnEachStep) {
    Prepared prepared(workloadOf(kHalving), {.strategy = Strategy::Graph, .device = kDevice});
    EXPECT_GE(countsOfACall(prepared).syncs, 10);
}

TEST(Replay, IsTracedNodeByNodeAndStepByStep) {
    Prepared prepared(workloadOf(kHalving), kReplay);
    EXPECT_EQ(prepared.trace().deviceTiming, "cupti");
    EXPECT_EQ(prepared.trace().deviceShortfall, "");
    EXPECT_EQ(deviceSpans(prepared, "y/half"), 10);
    EXPECT_EQ(prepared.calls("y/half", "mul"), 10);
}

TEST(Replay, IsOneSpanWithoutCupti) {
    CudaLibraryPaths libraries = allLibraries();
    libraries.cupti.clear();
    useMachine({}, libraries);
    Prepared prepared(workloadOf(kHalving), kReplay);
    EXPECT_EQ(prepared.trace().deviceTiming, "cuda_events");
    EXPECT_THAT(prepared.trace().deviceShortfall, HasSubstr("CUPTI"));
    EXPECT_EQ(deviceSpans(prepared, "y/half"), 0);
    EXPECT_EQ(prepared.trace().kernels, 1);
}

} // namespace
} // namespace opscope::standin
