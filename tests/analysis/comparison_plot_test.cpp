#include "engine/analysis/comparison_plot.h"

#include "engine/analysis/comparison_tables.h"
#include "tests/analysis/made_up_sessions.h"

#include <gmock/gmock.h>

#include <random>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

Session sessionOf(std::int64_t id, const JsonList& sizes, double ns) {
    Session session = sweepOf(sizes);
    session.summary = {.id = SessionId{id}, .name = "run"};
    addSeries(session, "graph", constant(ns));
    addSeries(session, "fused", constant(ns / 2));
    for (Point& point : session.points) {
        point.id = PointId{(1000 * id) + static_cast<std::int64_t>(point.id)};
    }
    return session;
}

/// Like goes with like, and any difference is a change.
Comparison compared(const Session& before, const Session& after) {
    Comparison comparison{before, after};
    for (const Point& point : after.points) {
        const auto partner = std::ranges::find_if(before.points, [&](const Point& other) {
            return other.strategy == point.strategy && other.params == point.params;
        });
        if (partner == before.points.end()) {
            comparison.unpaired.push_back({false, point, "alone"});
        } else {
            const double ratio = point.timeNs->value / partner->timeNs->value;
            comparison.points.push_back({.before = *partner,
                                         .after = point,
                                         .measuredRatio = ratio,
                                         .ratio = {ratio, ratio * 0.9, ratio * 1.1},
                                         .verdict = ratio > 1   ? Verdict::Slower
                                                    : ratio < 1 ? Verdict::Faster
                                                                : Verdict::Same});
        }
    }
    return comparison;
}

TEST(ComparisonPlot, DrawsTheBaselineOnceAndKeepsPointsWithoutAPartner) {
    const Session baseline = sessionOf(1, integers({1, 4}), 100);
    const std::vector all{compared(baseline, sessionOf(2, integers({16, 4, 1}), 150)),
                          compared(baseline, sessionOf(3, integers({4}), 50))};
    const ComparisonPlot plot = comparisonPlotOf(all, PairPlace{});
    EXPECT_THAT(plot.sessions, ElementsAre("#1 run", "#2 run", "#3 run"));
    ASSERT_EQ(plot.times.size(), 6);
    const auto at = [](double x) { return Field(&PlottedPoint::x, x); };
    EXPECT_THAT(plot.times[0].points, ElementsAre(at(1), at(4)));
    EXPECT_THAT(plot.times[1].points, ElementsAre(at(1), at(4), at(16)));
    EXPECT_THAT(plot.times[1].points.back().text, HasSubstr("no partner"));
    ASSERT_EQ(plot.ratios.size(), 4);
    EXPECT_THAT(plot.ratios[0].points[0].text, HasSubstr("100 ns → 150 ns, 1.50× (1.35× to 1.65×): slower"));
    EXPECT_EQ(mostChangedPair(all), (PairPlace{1, 0}));
    EXPECT_THAT(pairsTable(all).text(), HasSubstr("1,2,graph at n=16,,150,,,,,,alone"));
}

TEST(ComparisonPlot, SetsTheSeriesSideBySideWithoutASweep) {
    const std::vector all{compared(sessionOf(1, integers({8}), 100), sessionOf(2, integers({8}), 100))};
    const ComparisonPlot plot = comparisonPlotOf(all, PairPlace{});
    EXPECT_EQ(plot.param, "");
    EXPECT_THAT(plot.axis.words, ElementsAre("graph", "fused"));
    EXPECT_EQ(plot.ratios.at(1).points.at(0).x, 1);
    EXPECT_EQ(mostChangedPair(all), std::nullopt);
}

/// With a second parameter, whose values are words.
Session randomSession(std::int64_t id, std::mt19937& random) {
    JsonList sizes = integers({0, 1, 4, 16, 64});
    std::ranges::shuffle(sizes, random);
    sizes.resize(1 + (random() % sizes.size()));
    Session session = sessionOf(id, sizes, 100);
    const JsonList words{std::string("a"), std::string("b")};
    session.workload.sweep.push_back({"kind", words});
    for (const Point& like : std::exchange(session.points, {})) {
        for (const JsonValue& word : words) {
            session.points.emplace_back(like).params.emplace_back("kind", word);
        }
    }
    return session;
}

TEST(ComparisonPlot, EveryPairIsInExactlyOneSlice) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        std::mt19937 random(seed);
        const std::vector all{compared(randomSession(1, random), randomSession(2, random))};
        for (const char* param : {"n", "kind"}) {
            std::vector<PairPlace> plotted;
            const auto first = all[0].points.empty() ? std::nullopt : std::optional(PairPlace{});
            for (const PlotSlice& slice : comparisonPlotOf(all, first, param).slices) {
                for (const PlottedCurve& curve : comparisonPlotOf(all, slice.nearest, param).ratios) {
                    std::ranges::transform(curve.points, std::back_inserter(plotted),
                                           [](const PlottedPoint& point) { return *point.pair; });
                }
            }
            EXPECT_THAT(plotted, testing::UnorderedElementsAreArray(pairsOf(all))) << seed << ' ' << param;
        }
    }
}

TEST(DefaultPartners, AreOfOneWorkloadAndTheOlderComesFirst) {
    const auto of = [](std::int64_t id, const char* workload, SessionOrigin origin = SessionOrigin::Measured) {
        return SessionSummary{
            .id = SessionId{id}, .workload = workload, .status = SessionStatus::Finished, .origin = origin};
    };
    const std::vector all{of(6, "x", SessionOrigin::Trace), of(5, "a"), of(4, "b"), of(3, "a"),
                          of(2, "a", SessionOrigin::Trace), of(1, "a")};
    EXPECT_THAT(defaultPartners(all, all[1]), ElementsAre(SessionId{3}, SessionId{5}));
    EXPECT_THAT(defaultPartners(all, all[5]), ElementsAre(SessionId{1}, SessionId{3}));
    EXPECT_THAT(defaultPartners(all, all[0]), ElementsAre(SessionId{2}, SessionId{6}));
    EXPECT_THAT(defaultPartners(all, all[2]), IsEmpty());
}

} // namespace
} // namespace opscope
