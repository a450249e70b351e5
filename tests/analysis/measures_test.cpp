#include "engine/analysis/plot_tables.h"
#include "engine/errors.h"
#include "engine/workload/workload_file.h"
#include "tests/analysis/made_up_sessions.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <cstdlib>
#include <span>

namespace opscope {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

// The same cases on every run. Set RC_PARAMS to try others.
[[maybe_unused]] const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=200", 0);

CostFit fitOf(const Curve& timeNs, const JsonList& sizes = integers({1, 4, 16, 64, 256, 1024})) {
    Session session = sweepOf(sizes);
    addSeries(session, "graph", timeNs);
    const Scaling scaling = scalingOf(session);
    return fitCosts(scaling.series.at(0), scaling.axis);
}

TEST(Measures, FollowFromTheTimeAndTheElements) {
    Session session = sweepOf(integers({1, 4}));
    addSeries(session, "eager", [](double n) { return 160 * n; });
    addSeries(session, "fused", constant(80));
    session.points.back().peakBytes = 512;
    const Series fused = scalingOf(session).series.at(1);
    EXPECT_THAT(valuesOf(fused, Measure::TimePerElement), ElementsAre(5, 1.25));
    EXPECT_THAT(valuesOf(fused, Measure::Throughput), ElementsAre(2e8, 8e8));
    EXPECT_THAT(valuesOf(fused, Measure::SpeedUp), ElementsAre(2, 8));
    EXPECT_THAT(valuesOf(fused, Measure::PeakMemory), ElementsAre(512));
    EXPECT_LT(fused.points[0].estimate(Measure::Throughput)->low, 2e8);
    EXPECT_THAT(valuesOf(scalingOf(session, {.baseline = "fused"}).series.at(0), Measure::SpeedUp),
                ElementsAre(0.5, 0.125));
}

TEST(Measures, AreLeftOutWithoutElementsOrABaseline) {
    Session session = sweepOf(integers({1, 4}));
    addSeries(session, "eager", constant(100));
    addSeries(session, "fused", constant(50));
    for (Point& point : session.points) {
        point.inputElements = 0;
    }
    session.points[1].status = PointStatus::Timeout;
    session.points[1].reason = "too slow";
    const Scaling scaling = scalingOf(session);
    EXPECT_THAT(valuesOf(scaling.series.at(1), Measure::Throughput), IsEmpty());
    EXPECT_THAT(valuesOf(scaling.series.at(1), Measure::SpeedUp), ElementsAre(2));
    ASSERT_EQ(scaling.missing.size(), 1U);
    EXPECT_EQ(scaling.missing[0].x, 4);
    EXPECT_THAT(scalingTable(session, scaling).text(),
                HasSubstr("\n2,eager,eager,cpu,1,resident,4,4,n,0,timeout,too slow"));
}

TEST(Measures, StandAgainstTheParameterOrTheBytes) {
    Session session;
    session.workload = parseWorkload(R"({"format": 1, "params": {"n": 1}, "sweep": {"n": [1, 4]}, "outputs": ["x"],
        "nodes": [{"id": "x", "op": "uniform", "shape": ["n", 16], "dtype": "float64"}]})");
    addSeries(session, "graph", constant(1));
    EXPECT_THAT(sizesOf(scalingOf(session, {.unit = SizeUnit::Parameter}).series.at(0)), ElementsAre(1, 4));
    EXPECT_THAT(sizesOf(scalingOf(session, {.unit = SizeUnit::Bytes}).series.at(0)), ElementsAre(128, 512));
    session.points.back().inputElements = 65;
    EXPECT_THROW(scalingOf(session, {.unit = SizeUnit::Bytes}), InputError);
}

RC_GTEST_PROP(CostFitProperty, FindsThePlantedCostsUnderNoise, ()) {
    const auto between = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    const double perElementNs = std::pow(10, between(-10, 30) / 10.0);
    const double fixedNs = perElementNs * 16 * between(8, 128);
    const CostFit fit =
        fitOf([&](double n) { return (fixedNs + (perElementNs * 16 * n)) * (1 + (between(-30, 31) / 1000.0)); });
    RC_ASSERT(fit.points == 6);
    RC_ASSERT(std::abs((fit.fixedNs.value().value / fixedNs) - 1) < 0.06);
    RC_ASSERT(std::abs((fit.perUnitNs.value().value / perElementNs) - 1) < 0.06);
}

TEST(CostFit, ShowsOnlyWhatTheDataSupports) {
    const CostFit flat = fitOf(constant(500));
    EXPECT_NEAR(flat.fixedNs.value().value, 500, 1e-6);
    EXPECT_FALSE(flat.perUnitNs);
    const CostFit proportional = fitOf([](double n) { return 32 * n; });
    EXPECT_FALSE(proportional.fixedNs);
    EXPECT_NEAR(proportional.perUnitNs.value().value, 2, 1e-9);

    for (const CostFit& none :
         {fitOf([](double n) { return n * n; }), fitOf([](double n) { return 1000 / n; }),
          fitOf(constant(1), integers({1, 16, 256})), fitOf(constant(1), integers({7, 8, 9, 10}))}) {
        EXPECT_FALSE(none.fixedNs || none.perUnitNs);
        EXPECT_NE(none.note, "");
    }
}

TEST(CostFit, LeavesOutSizesPastABend) {
    const CostFit fit = fitOf([](double n) { return 100 + (16 * n * (n > 256 ? 5 : 1)); });
    EXPECT_EQ(fit.toX, 256 * 16);
    EXPECT_NEAR(fit.perUnitNs.value().value, 1, 1e-9);
    EXPECT_THAT(fit.note, HasSubstr("larger sizes"));
}

TEST(Payback, ChargesTheOneCompileOfASweep) {
    Session session = sweepOf(integers({1, 4, 16}));
    addSeries(session, "graph", [](double n) { return 100 * n; });
    addSeries(session, "fused", constant(400));
    for (Point& point : session.points) {
        point.setupNs = 1000;
        point.cachedKernels = point.strategy == "fused" ? 1 : 0;
    }
    const auto paybackAt = [&](std::size_t size) {
        return costsOf(session, scalingOf(session), session.points[size]).at(1).payback;
    };
    EXPECT_FALSE(paybackAt(2).calls || paybackAt(2).setupNs);
    EXPECT_THAT(paybackAt(2).note, HasSubstr("cache"));

    session.points[3].setupNs = 121'000;
    std::swap(session.points[3].compiledKernels, session.points[3].cachedKernels);
    EXPECT_THAT(paybackAt(2).calls, Optional(100));
    session.points[5].cachedKernels = 0; // Its worker had them loaded.
    EXPECT_THAT(paybackAt(2).calls, Optional(100));
    EXPECT_THAT(paybackAt(1).note, HasSubstr("not clearly faster"));
    EXPECT_THAT(paybackAt(0).note, HasSubstr("slower"));
    EXPECT_FALSE(paybackAt(1).calls || paybackAt(0).calls);
}

TEST(WinnerMap, CallsOverlappingIntervalsATie) {
    Session session = sweepOf(integers({16, 1, 4}));
    EXPECT_FALSE(winnerMapOf(session));
    session.workload.sweep.push_back({"w", integers({1, 2})});
    for (const std::int64_t w : {1, 2}) {
        const std::size_t before = session.points.size();
        addSeries(session, "graph", [](double n) { return 100 * n; });
        addSeries(session, "fused", constant(403));
        for (Point& point : std::span(session.points).subspan(before)) {
            setKey(point.params, "w", w);
            point.status = w == 2 && point.strategy == "graph" ? PointStatus::Skipped : PointStatus::Ok;
        }
    }
    const WinnerMap map = winnerMapOf(session).value();
    EXPECT_EQ(map.acrossValues, integers({1, 4, 16}));
    EXPECT_EQ(map.upParam, "w");
    const auto winnerOf = [&](const WinnerCell& cell) { return map.rivals[cell.finishes.at(0).rival].label; };
    const std::vector<WinnerCell>& row = map.cells.at(0);
    EXPECT_EQ(winnerOf(row[0]) + " " + winnerOf(row[2]), "graph fused");
    EXPECT_THAT(row[0].margin(), Optional(DoubleNear(4.03, 1e-9)));
    EXPECT_EQ(row[1].leaders(), 2U);
    EXPECT_FALSE(row[1].margin());
    EXPECT_EQ(map.cells[1][0].missing.size(), 1U);
    EXPECT_FALSE(map.cells[1][0].margin());
    EXPECT_THAT(winnerTable(map).text(), testing::AllOf(HasSubstr("4,1,3,graph,tie,400"), HasSubstr("graph,skipped")));
    EXPECT_EQ(winnerMapOf(session, {"w"}).value().upParam, "n");
}

} // namespace
} // namespace opscope
