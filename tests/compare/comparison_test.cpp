#include "engine/compare/history.h"
#include "engine/compare/op_changes.h"
#include "engine/compare/regressions.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "engine/workload/workload_file.h"
#include "tests/workload/input_error.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Point pointAt(const std::string& strategy, std::int64_t n, double ns, int threads = 1) {
    return {.strategy = strategy,
            .device = "cpu",
            .threads = threads,
            .data = "resident",
            .params = {{"n", n}},
            .status = ns > 0 ? PointStatus::Ok : PointStatus::Timeout,
            .reason = ns > 0 ? "" : "too long",
            .timeNs = ns > 0 ? std::optional(Estimate{ns, ns, ns}) : std::nullopt};
}

Session sessionOf(std::vector<Point> points, const std::string& moreKeys = R"("op": "neg")") {
    return {
        .summary = {.name = "run"},
        .workload = parseWorkload(fmt::format(
            R"({{"format": 1, "name": "w", "params": {{"n": 1}}, "sweep": {{"n": [1, 2]}}, "outputs": ["y"], "nodes": [
                    {{"id": "x", "op": "uniform", "shape": ["n"]}}, {{"id": "y", "inputs": ["x"], {}}}]}})",
            moreKeys)),
        .points = std::move(points)};
}

OpRecord kernel(const std::string& node, std::int64_t calls, std::optional<double> ns) {
    return {.node = node, .op = "add", .kind = "kernel", .calls = calls, .totalNs = ns};
}

class Comparing : public testing::Test {
protected:
    SessionId store(const Session& session, int rounds = 6) const {
        SessionWriter writer(path(), session);
        for (std::size_t index = 0; const Point& point : session.points) {
            std::vector<SampleSeries> samples;
            for (int round = 0; point.timeNs && round < rounds; ++round) {
                samples.push_back({round, round, "call", 1, {point.timeNs->value * (1 + (0.001 * round))}});
            }
            writer.commit(index++, point, {}, samples);
        }
        writer.finish();
        return writer.id();
    }
    Comparison compare(const Session& before, const Session& after, const CompareOptions& options = {}) const {
        const SessionId first = store(before);
        return compareSessions(reader(), first, store(after), options);
    }
    static std::vector<std::string> verdicts(const Comparison& comparison) {
        std::vector<std::string> lines;
        lines.reserve(comparison.points.size());
        for (const ComparedPoint& point : comparison.points) {
            lines.push_back(fmt::format("{}: {:g} {}", describePair(comparison, point), point.measuredRatio,
                                        verdictName(point.verdict)));
        }
        return lines;
    }
    const SessionReader& reader() const { return m_reader; }

private:
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }

    TemporaryFolder m_folder;
    SessionReader m_reader{path()};
};

TEST_F(Comparing, PairsLikeWithLikeAndListsTheRest) {
    const Comparison comparison = compare(sessionOf({pointAt("graph", 1, 100), pointAt("graph", 2, 200),
                                                     pointAt("eager", 1, 900), pointAt("eager", 2, 1)}),
                                          sessionOf({pointAt("graph", 2, 100), pointAt("graph", 1, 101),
                                                     pointAt("fused", 1, 10), pointAt("eager", 2, 0)}));
    EXPECT_THAT(verdicts(comparison), ElementsAre("graph at n=1: 1.01 same", "graph at n=2: 0.5 faster"));
    std::vector<std::string> lone;
    lone.reserve(comparison.unpaired.size());
    for (const UnpairedPoint& each : comparison.unpaired) {
        lone.push_back(fmt::format("{} {}: {}", each.isBefore ? "old" : "new", each.point.strategy, each.reason));
    }
    EXPECT_THAT(lone, ElementsAre("old eager: its partner has no time", "new eager: timeout: too long",
                                  "old eager: the other session has no such point",
                                  "new fused: the other session has no such point"));
    EXPECT_EQ(tallyOf(comparison), "1 faster, 1 same; 4 without a partner");
}

TEST_F(Comparing, OneCountOfThreadsOnEachSideIsNoObstacle) {
    const Session two = sessionOf({pointAt("graph", 1, 100, 2)});
    EXPECT_EQ(compare(two, sessionOf({pointAt("graph", 1, 50, 16)})).points.size(), 1);
    const Comparison both = compare(two, sessionOf({pointAt("graph", 1, 50, 16), pointAt("graph", 1, 100, 2)}));
    ASSERT_EQ(both.points.size(), 1);
    EXPECT_EQ(both.points.front().after.threads, 2);
}

TEST_F(Comparing, AParameterThatOnlyOneWorkloadHasIsNoObstacle) {
    Session edited = sessionOf({pointAt("graph", 1, 100)});
    edited.points.front().params.emplace_back("width", std::int64_t{4});
    EXPECT_EQ(compare(sessionOf({pointAt("graph", 1, 100)}), edited).points.size(), 1);
    EXPECT_THAT(compare(sessionOf({pointAt("graph", 2, 100)}), edited).points, IsEmpty());
}

TEST_F(Comparing, TwoSeriesOfOneSessionArePairedByHand) {
    const SessionId id = store(sessionOf(
        {pointAt("graph", 1, 100), pointAt("graph", 2, 200), pointAt("fused", 1, 50), pointAt("fused", 2, 50)}));
    const Session session = reader().load(id);
    const auto byHand = [&](const char* before, const char* after) {
        return verdicts(compareSessions(
            reader(), id, id,
            {.before = parseSeriesFilter(before, session), .after = parseSeriesFilter(after, session)}));
    };
    EXPECT_THAT(byHand("graph", "fused, cpu"),
                ElementsAre("graph → fused at n=1: 0.5 faster", "graph → fused at n=2: 0.25 faster"));
    EXPECT_THAT(byHand("n=1", "n=2"), ElementsAre("graph at n=1 → n=2: 2 slower", "fused at n=1 → n=2: 1 same"));
    for (const SeriesFilter& series : seriesOf(session)) {
        EXPECT_EQ(parseSeriesFilter(formatSeriesFilter(series), session), series);
    }
    for (const char* wrong : {"grahp", "", "graph,", "graph,fused", "threads=x", "threads=3", "m=1"}) {
        EXPECT_THAT(inputErrorOf([&] { parseSeriesFilter(wrong, session); }), HasSubstr("it has 'graph', 'fused'"))
            << wrong;
    }
}

TEST_F(Comparing, OneRoundGivesARatioButNoVerdict) {
    const SessionId before = store(sessionOf({pointAt("graph", 1, 100)}), 1);
    const Comparison comparison = compareSessions(reader(), before, store(sessionOf({pointAt("graph", 1, 900)})));
    EXPECT_THAT(verdicts(comparison), ElementsAre("graph at n=1: 9 inconclusive"));
    EXPECT_THAT(comparison.points.front().note, HasSubstr("2 rounds"));
}

TEST_F(Comparing, TheGateTripsOnASlowdownOverItsLimitAndOnALostTime) {
    const Session before = sessionOf({pointAt("graph", 1, 100), pointAt("graph", 2, 100)});
    const Comparison slower = compare(before, sessionOf({pointAt("graph", 1, 130), pointAt("graph", 2, 10)}));
    EXPECT_THAT(regressionsIn(slower, 0.2), ElementsAre("graph at n=1 is 30% slower"));
    EXPECT_THAT(regressionsIn(slower, 0.4), IsEmpty());
    EXPECT_THAT(regressionsIn(compare(before, sessionOf({pointAt("graph", 2, 0)})), 0.4),
                ElementsAre("graph at n=2 no longer has a time (timeout: too long)"));
}

TEST(Differences, NameWhatChangedButNotTheDrawing) {
    Session before = sessionOf({});
    before.machine = {{"processor", std::string("A")}, {"load", 0.1}, {"opscope_version", std::string("1")}};
    before.settings = {{"budget_ns", 1e9}};
    Session after = before;
    after.workload = sessionOf({}, R"("op": "neg", "pos": [5, 5], "label": "moved", "x_collapsed": true)").workload;
    setKey(after.machine, "load", 3.0);
    EXPECT_THAT(differencesBetween(before, after), IsEmpty());

    after.workload = sessionOf({}, R"("op": "spin", "us": 5)").workload;
    after.machine = {{"processor", std::string("B")}, {"opscope_version", std::string("2")}};
    after.settings = {{"budget_ns", 2e9}, {"interleaved", std::string("ab")}};
    after.disturbances = {{"load", "Busy."}};
    EXPECT_THAT(differencesBetween(before, after),
                ElementsAre(Difference{"workload", "node y", "neg(x)", "spin(x) us=5"},
                            Difference{"settings", "budget_ns", "1 s", "2 s"},
                            Difference{"machine", "processor", "A", "B"},
                            Difference{"versions", "opscope_version", "1", "2"},
                            Difference{"disturbances", "load", "", "Busy."}));
}

TEST(OpChanges, PutTheLargestFirstAndAddUpInContainers) {
    const std::vector<OpChange> changes =
        opChanges({kernel("m/a", 4, 100), kernel("m/gone", 4, 30), kernel("m", 1, {})},
                  {kernel("m/a", 4, 110), kernel("m/new", 2, 20), kernel("m/new", 2, 30), kernel("m", 1, {})});
    ASSERT_EQ(changes.size(), 3);
    EXPECT_EQ(std::tuple(changes[0].node, changes[0].callsAfter, changes[0].changeNs()), std::tuple("m/new", 4, 50));
    EXPECT_EQ(std::tuple(changes[1].node, changes[1].changeNs()), std::tuple("m/gone", -30));
    EXPECT_EQ(changesByNode(changes).at("m").changeNs(), 30);
}

TEST(OpChanges, LeaveOutWhatASlowerMachineExplains) {
    const ComparedPoint point{.measuredRatio = 2.5, .ratio = {1.25, 1.2, 1.3}, .paceRatio = 2};
    const std::vector<OpChange> changes =
        opChanges({kernel("a", 1, 400)}, {kernel("a", 1, 800), kernel("b", 1, 200)}, driftOf(point));
    EXPECT_EQ(changes.front().node, "b");
    EXPECT_EQ(changes.back().changeNs(), 0);
    EXPECT_THAT(driftNote(point), HasSubstr("2.00 times"));
}

TEST_F(Comparing, HistoryFollowsOnePointThroughTheSessionsOfItsWorkload) {
    const SessionId first =
        store(sessionOf({pointAt("graph", 1, 100), pointAt("graph", 2, 7), pointAt("eager", 1, 7)}));
    store(sessionOf({pointAt("graph", 2, 7)}));
    store(sessionOf({pointAt("graph", 1, 0)}));
    Session other = sessionOf({pointAt("graph", 1, 7)});
    other.workload.name = "another";
    store(other);
    store(sessionOf({pointAt("graph", 1, 150)}, R"("op": "exp")"));

    const Session session = reader().load(first);
    const std::vector<HistoryEntry> history = historyOf(reader(), session, session.points.front());
    ASSERT_EQ(history.size(), 2);
    EXPECT_EQ(std::pair(history[0].timeNs.value, history[1].timeNs.value), std::pair(100.0, 150.0));
    EXPECT_THAT(history[1].changes, ElementsAre("workload"));
}

} // namespace
} // namespace opscope
