#include "engine/analysis/replay_steps.h"

#include "engine/workload/workload_file.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Workload twoIntoOne() {
    return parseWorkload(R"({"format": 1, "outputs": ["c"], "nodes": [{"id": "x", "op": "uniform", "shape": [4]},
        {"id": "a", "op": "neg", "inputs": ["x"]}, {"id": "b", "op": "tanh", "inputs": ["x"]},
        {"id": "c", "op": "add", "inputs": ["a", "b"]}]})");
}

/// The host computes a and b, and the device adds them.
TimelineRecord crossing() {
    return {.ops = {{"a", "neg", "kernel", "cpu"},
                    {"c", "upload", "transfer", "cuda:0"},
                    {"c", "upload", "transfer", "cuda:0"},
                    {"c", "add", "launch", "cuda:0"},
                    {"c", "add", "kernel", "cuda:0"},
                    {"", "allocate", "allocation", "cpu"}},
            .lanes = {{.name = "caller", .spans = {{50, 5, 3}, {0, 2, 5}, {2, 8, 0}, {10, 5, 1}, {20, 5, 2}}},
                      {"cuda:0 kernels", LaneKind::Kernels, "cuda:0", {}, {{60, 20, 4}}},
                      {"cuda:0 copies", LaneKind::Copies, "cuda:0", {}, {{30, 7, 1}, {40, 9, 2}}}},
            .wallNs = 100};
}

OpRecord upload(const char* source, std::int64_t calls, std::int64_t bytes) {
    return {.node = "c",
            .op = "upload",
            .kind = "transfer",
            .device = "cuda:0",
            .calls = calls,
            .bytes = bytes,
            .source = source};
}

std::vector<std::string> titlesOf(const ReplayScript& script) {
    std::vector<std::string> titles;
    titles.reserve(script.steps.size());
    for (const ReplayStep& step : script.steps) {
        titles.push_back(replayTitle(script.ops[step.op]));
    }
    return titles;
}

TEST(ReplaySteps, FollowTheClockAcrossLanesAndShowEachCopyOnce) {
    const ReplayScript script = replayScriptOf(crossing(), {upload("a", 1, 16), upload("b", 2, 64)}, twoIntoOne());
    EXPECT_THAT(titlesOf(script), ElementsAre("neg", "upload 16 B", "upload 32 B", "launch add", "add"));
    EXPECT_EQ(describeStep(script, 1),
              "c: upload 16 B · cpu → cuda:0 · 7 ns, from 30 ns into the call · cuda:0 copies");
    EXPECT_THAT(describeStep(script, 2), HasSubstr("32 B (mean of 2)"));
    EXPECT_EQ(script.gaps, "");
}

TEST(ReplaySteps, SendEachCopyAlongItsOwnWire) {
    const ReplayScript script = replayScriptOf(crossing(), {upload("a", 1, 16), upload("b", 1, 16)}, twoIntoOne());
    EXPECT_EQ(script.ops[1].wire, (Inlet{Inlet::Kind::NodePort, "c", 0}));
    EXPECT_EQ(script.ops[2].wire, (Inlet{Inlet::Kind::NodePort, "c", 1}));
}

TEST(ReplaySteps, GuessNeitherSizeNorWireWhereTheRowsDoNotMatch) {
    const ReplayScript script = replayScriptOf(crossing(), {upload("a", 1, 16)}, twoIntoOne());
    EXPECT_THAT(titlesOf(script), ElementsAre("neg", "upload", "upload", "launch add", "add"));
    EXPECT_FALSE(script.ops[1].wire || script.ops[2].wire);
}

TEST(ReplaySteps, KeepTheHostsCopyWhereTheDeviceTimedNone) {
    TimelineRecord timeline = crossing();
    timeline.lanes.pop_back();
    const ReplayScript script = replayScriptOf(timeline, {}, twoIntoOne());
    ASSERT_EQ(script.steps.size(), 5U);
    EXPECT_EQ(script.steps[1].startNs, 10);
    EXPECT_EQ(script.lanes[script.steps[1].lane], "caller");
}

TEST(ReplaySteps, EnterACallBeforeItsOps) {
    const TimelineRecord timeline{.ops = {{"h/z", "sort", "kernel", "cpu"}, {"h", "host_call", "host_call", "cpu"}},
                                  .lanes = {{.name = "caller", .spans = {{5, 10, 0}, {5, 30, 1}}}}};
    EXPECT_THAT(titlesOf(replayScriptOf(timeline, {}, {})), ElementsAre("host_call", "sort"));
}

TEST(ReplaySteps, NameTheNodesOfAFusedKernel) {
    const TimelineRecord timeline{.ops = {{"c", "fused", "kernel", "cpu"}},
                                  .lanes = {{.name = "caller", .spans = {{0, 10, 0}}}}};
    const OpRecord member{.node = "a", .op = "neg", .kind = "kernel", .reason = "fused into the kernel of c"};
    EXPECT_THAT(replayScriptOf(timeline, {member, member}, twoIntoOne()).ops[0].fusedNodes, ElementsAre("a"));
}

TEST(ReplaySteps, SayThatTheTimelineWasCutAndAddNothingForIt) {
    TimelineRecord timeline = crossing();
    timeline.droppedSpans = 4096;
    const ReplayScript script = replayScriptOf(timeline, {}, twoIntoOne());
    EXPECT_EQ(script.steps.size(), 5U);
    EXPECT_THAT(script.gaps, HasSubstr("cut at its cap: 4,096 later events"));
    EXPECT_TRUE(replayScriptOf({}, {}, {}).steps.empty());
}

} // namespace
} // namespace opscope
