#include "engine/analysis/crossings.h"
#include "engine/analysis/node_costs.h"
#include "engine/analysis/scaling.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/wire_copies.h"
#include "engine/workload/workload_file.h"
#include "tests/analysis/made_up_sessions.h"

#include <gmock/gmock.h>

#include <span>

namespace opscope {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

TEST(Scaling, GivesTheThreeMeasuresOfOverhead) {
    Session session = sweepOf(integers({4, 1}));
    addSeries(session, "eager", [](double n) { return 100 * n; }, constant(50));
    addSeries(session, "fused", constant(200));
    const Scaling scaling = scalingOf(session);

    ASSERT_EQ(scaling.series.size(), 2U);
    EXPECT_THAT(sizesOf(scaling.series[0]), ElementsAre(16, 64));
    EXPECT_THAT(valuesOf(scaling.series[0], Measure::OverheadShare), ElementsAre(0.5, 0.125));
    EXPECT_THAT(valuesOf(scaling.series[0], Measure::OverheadTime), ElementsAre(50, 50));
    EXPECT_THAT(valuesOf(scaling.series[0], Measure::Excess), ElementsAre(0, 200));
    EXPECT_THAT(valuesOf(scaling.series[1], Measure::Excess), ElementsAre(100, 0));
    EXPECT_THAT(valuesOf(scaling.series[1], Measure::OverheadShare), IsEmpty());
    EXPECT_EQ(scaling.dataMode, "data resident on the device");
}

TEST(Scaling, PlotsAgainstTheParameterWhereTheSizeStays) {
    Session session = sweepOf(integers({1, 3, 8}));
    addSeries(session, "graph", constant(1));
    for (Point& point : session.points) {
        const std::int64_t n = point.inputElements / 16;
        point.inputElements = 1000 / n * n;
    }
    const Scaling scaling = scalingOf(session);
    EXPECT_EQ(scaling.axis.title, "n");
    EXPECT_THAT(sizesOf(scaling.series.at(0)), ElementsAre(1, 3, 8));
}

TEST(Scaling, UsesALinearAxisWhereASweepHoldsZero) {
    Session session = sweepOf(integers({0, 1, 2}));
    addSeries(session, "graph", constant(1));
    const Scaling scaling = scalingOf(session);
    EXPECT_FALSE(scaling.axis.isLogarithmic);
    EXPECT_THAT(sizesOf(scaling.series.at(0)), ElementsAre(0, 1, 2));
}

TEST(Scaling, TakesOneSliceOfSeveralParameters) {
    Session session = sweepOf(integers({1, 2, 4}));
    const JsonList dtypes{std::string("float32"), std::string("float64")};
    session.workload.sweep.push_back({"dtype", dtypes});
    setKey(session.workload.params, "dtype", dtypes[1]);
    addSeries(session, "graph", constant(32));
    addSeries(session, "graph", constant(64));
    for (std::size_t index = 0; index < session.points.size(); ++index) {
        setKey(session.points[index].params, "dtype", dtypes[index / 3]);
    }

    EXPECT_THAT(valuesOf(scalingOf(session).series.at(1), Measure::Time), ElementsAre(64, 64, 64));
    EXPECT_THAT(valuesOf(scalingOf(session, {"n", {{"dtype", dtypes[0]}}}).series.at(0), Measure::Time),
                ElementsAre(32, 32, 32));
    const Scaling byType = scalingOf(session, {"dtype", {}});
    EXPECT_THAT(byType.axis.words, ElementsAre("float32", "float64"));
    EXPECT_THAT(valuesOf(byType.series.at(0), Measure::Time), ElementsAre(32, 64));
}

TEST(Scaling, TellsSeriesOfOneStrategyApart) {
    Session session = sweepOf(integers({1}));
    addSeries(session, "graph", constant(2));
    addSeries(session, "graph", constant(1));
    session.points.back().threads = 2;
    const Scaling scaling = scalingOf(session);
    EXPECT_EQ(scaling.series.at(0).label, "graph, 1 thread");
    EXPECT_EQ(scaling.series.at(1).label, "graph, 2 threads");
    EXPECT_EQ(scaling.series.at(1).variant, 1);
}

TEST(Scaling, NeverPlotsAMismatchAndSaysWhyPointsAreMissing) {
    Session session = sweepOf(integers({1, 1000, 4096}));
    addSeries(session, "retrace", constant(9));
    addSeries(session, "fused", constant(1));
    for (const std::size_t index : {1, 2}) {
        session.points[index].status = PointStatus::Skipped;
        session.points[index].reason = "over the budget";
    }
    session.points[3].status = PointStatus::Mismatch;
    const Scaling scaling = scalingOf(session);

    EXPECT_THAT(valuesOf(scaling.series.at(0), Measure::Excess), ElementsAre(0));
    ASSERT_EQ(scaling.omissions.size(), 2U);
    EXPECT_EQ(scaling.omissions[0].what, "gave different results at n = 1");
    EXPECT_THAT(scaling.omissions[0].series, ElementsAre("fused"));
    EXPECT_EQ(scaling.omissions[1].what, "skipped at n = 1,000 and 4,096");
    EXPECT_EQ(scaling.omissions[1].reason, "over the budget");
    EXPECT_EQ(defaultPoint(session), &session.points.back());
}

TEST(Scaling, TellsOnceOfAFailureThatAllSeriesShare) {
    Session session = sweepOf(integers({1, 2, 4}));
    addSeries(session, "eager", constant(1));
    addSeries(session, "graph", constant(1));
    for (Point& point : session.points) {
        point.status = PointStatus::Failed;
    }
    const std::vector<Omission> omissions = scalingOf(session).omissions;
    ASSERT_EQ(omissions.size(), 1U);
    EXPECT_THAT(omissions[0].series, ElementsAre("eager", "graph"));
    EXPECT_EQ(omissions[0].what, "failed at 3 points, n = 1 to 4");
}

TEST(BreakEven, IsInterpolatedOnTheLogarithmOfTheSize) {
    Session session = sweepOf(integers({1, 100, 10000}));
    addSeries(session, "fused", constant(100), [](double n) { return n < 10000 ? 75 : 25; });
    addSeries(session, "eager", constant(100), constant(90));
    addSeries(session, "graph", constant(100));
    const Scaling scaling = scalingOf(session);
    EXPECT_THAT(breakEven(scaling.series[0], scaling.axis), Optional(DoubleNear(16000, 1e-6)));
    EXPECT_EQ(breakEven(scaling.series[1], scaling.axis), std::nullopt);
    EXPECT_EQ(breakEven(scaling.series[2], scaling.axis), std::nullopt);

    session.points[2].overheadShare->high = 0.6;
    EXPECT_EQ(breakEven(scalingOf(session).series[0], scaling.axis), std::nullopt);
}

TEST(NodeCosts, AreSharesOfTheCallWhereTheRowsAddUpToLess) {
    const std::vector<OpRecord> ops{{.node = "a", .op = "mul", .kind = "kernel", .totalNs = 20.0}};
    EXPECT_THAT(nodeCosts(ops, Estimate{80, 70, 90}).at("a").share, Optional(0.25));
    EXPECT_THAT(nodeCosts(ops, Estimate{10, 9, 11}).at("a").share, Optional(1.0));
}

TEST(Crossovers, AreExactForPowerLaws) {
    Session session = sweepOf(integers({1, 16, 256, 4096}));
    addSeries(session, "eager", [](double n) { return n; });
    addSeries(session, "fused", constant(50));
    const std::vector<Crossover> found = crossovers(scalingOf(session));
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].winner, 1U);
    EXPECT_NEAR(found[0].x, 50 * 16, 1e-6);
    EXPECT_NEAR(found[0].timeNs, 50, 1e-6);
    EXPECT_TRUE(found[0].takesLead);
}

TEST(Crossovers, AreFoundAcrossATieAndNotInNoise) {
    Session session = sweepOf(integers({1, 2, 3, 4, 5}));
    addSeries(session, "graph", constant(100));
    addSeries(session, "vectorized", [](double n) { return static_cast<int>(n) % 2 == 0 ? 104 : 96; });
    EXPECT_THAT(crossovers(scalingOf(session)), IsEmpty());

    session.points.resize(5);
    addSeries(session, "fused", [](double n) { return 300 / n; });
    const std::vector<Crossover> found = crossovers(scalingOf(session));
    ASSERT_EQ(found.size(), 1U);
    EXPECT_NEAR(found[0].x, 3 * 16, 1e-6);
}

TEST(Crossovers, BetweenDevicesCompareOneStrategyUnlessTheLeadChanges) {
    Session session = sweepOf(integers({1, 100}));
    session.machine = {{"devices", parseJson(R"([{"name": "opencl:0", "kind": "cpu"}])")}};
    addSeries(session, "graph", [](double n) { return 10 + n; });
    addSeries(session, "fused", constant(1));
    addSeries(session, "graph", constant(50));
    addSeries(session, "eager", constant(70));
    for (Point& point : std::span(session.points).subspan(4)) {
        point.device = "opencl:0";
    }
    const Scaling scaling = scalingOf(session);
    EXPECT_THAT(scaling.devices, ElementsAre(testing::Pair(0, "cpu"), testing::Pair(1, "opencl:0 (on the CPU)")));
    EXPECT_THAT(scaling.series.at(2),
                testing::FieldsAre("graph", "graph on opencl:0", 1, 0, 0, testing::_, std::nullopt));
    EXPECT_EQ(scaling.series.at(3).device, 1);
    EXPECT_THAT(crossovers(scaling), ElementsAre(testing::FieldsAre(2, 0, testing::_, testing::_, false)));
}

OpRecord copying(const std::string& op, const std::string& source, const std::string& node, std::int64_t calls) {
    return {.node = node, .op = op, .kind = "transfer", .calls = calls, .bytes = 10 * calls, .source = source};
}

TEST(WireCopies, FollowTheValueFromItsNodeToItsReader) {
    const Workload workload = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": [4, 4]},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["c"], "nodes": [
            {"id": "a", "op": "neg", "inputs": ["row"]}, {"id": "b", "op": "sort", "inputs": ["a"]},
            {"id": "c", "op": "add", "inputs": ["a", "b"]}]}}]})");
    const auto wireOf = [&](const OpRecord& copy) {
        const std::map<Inlet, WireCopies> copies = copiesOnWires(workload, {copy});
        if (copies.empty()) {
            return std::string("none");
        }
        const auto& [inlet, copied] = *copies.begin();
        EXPECT_EQ(copied, (WireCopies{copy.calls, copy.bytes}));
        return (inlet.kind == Inlet::Kind::NodePort ? "port " : "output ") + inlet.path + std::to_string(inlet.index);
    };
    EXPECT_EQ(wireOf(copying("download", "y/a", "y/b", 4)), "port y/b0");
    EXPECT_EQ(wireOf(copying("upload", "y/b", "y/c", 4)), "port y/c1");
    EXPECT_EQ(wireOf(copying("download", "y", "y/a", 4)), "port y/a0");
    EXPECT_EQ(wireOf(copying("upload", "y/c", "y", 4)), "output y0");
    EXPECT_EQ(wireOf(copying("download", "x", "y/a", 1)), "port y0") << "as when the map is vectorized";
    EXPECT_EQ(wireOf(copying("upload", "", "x", 1)), "port y0");
    EXPECT_EQ(wireOf(copying("download", "", "y", 1)), "output 0");
    EXPECT_EQ(wireOf(copying("download", "y/b", "y/b", 4)), "none");
    EXPECT_EQ(wireOf(copying("upload", "", "y/b", 4)), "none");
    EXPECT_EQ(wireOf(copying("upload", "y/b", "y/c", 0)), "none");
}

TEST(NodeCosts, AWaitCountsOnlyWhileNoKernelRunsAndDoesNotMoveTheNode) {
    const auto costs = nodeCosts({{"a", "mul", "kernel", "cuda:0", "cuda:0", "", 1, 80.0},
                                  {"h", "sync", "sync", "cuda:0", "cuda:0", "", 1, 85.0, 5.0},
                                  {"h", "download", "transfer", "cuda:0", "cuda:0", "", 1, 5.0, 5.0, 64, "a"},
                                  {"h", "sort", "kernel", "cuda:0", "cpu", "", 1, 10.0}});
    EXPECT_THAT(costs.at("h").share, Optional(0.2));
    EXPECT_EQ(costs.at("h").device, "cpu");
    EXPECT_THAT(costs.at("h").counts, testing::FieldsAre(1, 0, 1, 64, 1));
}

TEST(NodeCosts, AddUpIntoContainers) {
    const auto costs = nodeCosts({{"y/z", "mean", "kernel", "cpu", "cpu", "", 8, 30.0},
                                  {"y/z", "sub", "kernel", "gpu", "cpu", "no accelerator", 8, 20.0},
                                  {"y/w", "mul", "kernel", "cpu", "cpu", "fused", 8, std::nullopt},
                                  {"y", "map", "dispatch", "cpu", "cpu", "", 1, 25.0},
                                  {"", "call", "dispatch", "cpu", "cpu", "", 1, 25.0}});
    EXPECT_THAT(costs.at("y/z").share, Optional(0.5));
    EXPECT_EQ(costs.at("y/z").counts.kernels, 16);
    EXPECT_EQ(costs.at("y/z").requestedDevice, "cpu, gpu");
    EXPECT_EQ(costs.at("y/z").reason, "no accelerator");
    EXPECT_EQ(costs.at("y/w").share, std::nullopt);
    EXPECT_THAT(costs.at("y").share, Optional(0.75));
    EXPECT_EQ(costs.at("y").reason, "");
}

} // namespace
} // namespace opscope
