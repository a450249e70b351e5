#include "engine/check/inspect.h"
#include "engine/measure/coordinator.h"
#include "engine/measure/point_names.h"
#include "engine/measure/session_plan.h"
#include "engine/platform/files.h"
#include "engine/platform/interrupt.h"
#include "engine/resources/built_in.h"
#include "engine/store/session_reader.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "tests/store/query.h"
#include "tests/workload/input_error.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A request as a scripted worker sees it.
struct Visit {
    Strategy strategy{};
    std::int64_t n = 0;
    /// Counts the workers that were started, from 0.
    int worker = 0;
    RoundRequest request;
};

using Script = std::function<RoundResult(const Visit&)>;

RoundResult taking(double callNs, double elapsedNs = 1e6) {
    return {.timings = {.calls = {1, {callNs, callNs, callNs}}}, .elapsedNs = elapsedNs};
}

/// Like a real worker process, it keeps one reference, and is lost at a timeout or a crash.
class ScriptedWorker final : public Worker {
public:
    ScriptedWorker(int number, Script script, std::vector<std::string>& log)
        : m_number(number), m_script(std::move(script)), m_log(log) {}

    RoundResult measure(const RoundRequest& request, double /*limitNs*/) override {
        const std::int64_t n = std::get<std::int64_t>(request.params.at(0).second);
        m_log.push_back(fmt::format("{}: {}{} {}{}", m_number, request.takesSamples ? "" : "reference ",
                                    strategyName(request.strategy), n,
                                    request.device == "cpu" ? "" : " on " + request.device));
        RoundResult result = m_script({request.strategy, n, m_number, request});
        m_isUsable = result.status != PointStatus::Timeout && result.status != PointStatus::Failed;
        if (request.checksOutputs && result.status == PointStatus::Ok && m_referenceN != n && request.device == "cpu") {
            m_referenceN = n;
            m_reference = request.strategy;
        } else if (request.checksOutputs && m_referenceN == n) {
            result.checkedAgainst = strategyName(m_reference);
        }
        result.holdsReference = m_isUsable && m_referenceN == n;
        result.process = m_number;
        return result;
    }
    bool isUsable() const override { return m_isUsable; }

private:
    int m_number;
    Script m_script;
    std::vector<std::string>& m_log;
    bool m_isUsable = true;
    std::int64_t m_referenceN = -1;
    Strategy m_reference{};
};

/// Its input has `shape` elements.
Workload sweepOf(const std::string& sizes, const std::string& shape = "n") {
    return parseWorkload(fmt::format(R"({{"format": 1, "params": {{"n": 1}}, "sweep": {{"n": [{}]}}, "outputs": ["x"],
                                          "nodes": [{{"id": "x", "op": "uniform", "shape": ["{}"]}}]}})",
                                     sizes, shape));
}

RunSettings settingsFor(std::vector<Strategy> strategies, int rounds = 1, int maxRounds = 1) {
    return {.strategies = std::move(strategies), .threads = {1}, .rounds = rounds, .maxRounds = maxRounds};
}

DeviceSurvey threeDevices() {
    const std::vector<Strategy> withoutGraphs = strategiesOn("cpu");
    return {{{"cpu", "cpu"}, withoutGraphs},
            {{"opencl:0", "cpu"}, withoutGraphs},
            {{"cuda:0", "gpu"}, {Strategy::Graph, Strategy::Replay}}};
}

class Coordinator : public testing::Test {
protected:
    std::vector<Point> run(
        const Workload& workload, const RunSettings& settings, const Script& script,
        const ProgressListener& listener = [](const Progress&) {}) {
        const Session plan = planSession("test", workload, settings, threeDevices());
        SessionWriter writer(path(), plan);
        int workers = 0;
        m_log.clear();
        const SessionJob job{plan, settings, [&] { return std::make_unique<ScriptedWorker>(workers++, script, m_log); },
                             writer};
        measureSessions({&job, 1}, listener);
        return stored().points;
    }
    Session stored() const {
        const SessionReader reader(path());
        return reader.load(reader.sessions().front().id);
    }
    std::string statuses() const {
        return query(path(), "SELECT status AS v FROM points WHERE session_id = (SELECT max(session_id) FROM points) "
                             "ORDER BY point_id");
    }
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }
    const std::vector<std::string>& log() const { return m_log; }

private:
    TemporaryFolder m_folder;
    std::vector<std::string> m_log;
};

RoundResult steady(const Visit& /*visit*/) {
    return taking(100);
}

TEST_F(Coordinator, InterleavesRoundsInFreshWorkersSmallAndSimpleFirst) {
    const std::vector<Point> points =
        run(sweepOf("8, 2"), settingsFor({Strategy::Fused, Strategy::Eager}, 2, 2), steady);
    EXPECT_THAT(log(), ElementsAre("0: eager 2", "0: fused 2", "0: eager 8", "0: fused 8", "1: eager 2", "1: fused 2",
                                   "1: eager 8", "1: fused 8"));
    EXPECT_EQ(points.at(0).inputElements, 8);
    EXPECT_EQ(points.at(1).checkedAgainst, "eager");
    EXPECT_EQ(points.at(1).samples, 6);
    EXPECT_EQ(query(path(), "SELECT DISTINCT round || ':' || process AS v FROM samples"), "0:0,1:1");
    EXPECT_EQ(stored().summary.status, SessionStatus::Finished);
}

TEST_F(Coordinator, APointIsStoredAsProvisionalBeforeProgressIsTold) {
    std::vector<std::string> seen;
    run(sweepOf("1"), settingsFor({Strategy::Eager}, 2, 5), steady, [&](const Progress& progress) {
        const Point point = stored().points.at(0);
        seen.push_back(fmt::format("{}/{} {}, {} {}", progress.done, progress.total, progress.text, point.rounds,
                                   point.isProvisional));
    });
    EXPECT_THAT(seen, ElementsAre("1/5 round 1: eager at n=1, 1 true", "5/5 round 2: eager at n=1, 2 false"));
}

TEST_F(Coordinator, SamplesUntilTightOrOutOfRoundsOrOfBudget) {
    const std::vector<Point> points =
        run(sweepOf("1, 2, 3, 4"), settingsFor({Strategy::Eager}, 6, 12), [](const Visit& visit) {
            const std::array results{taking(100), taking(visit.worker == 1 ? 150 : 100),
                                     taking(100 + (20 * visit.worker)), taking(100, 3e9)};
            return results.at(static_cast<std::size_t>(visit.n - 1));
        });
    std::vector<std::string> stops(points.size());
    std::ranges::transform(points, stops.begin(),
                           [](const Point& point) { return fmt::format("{} {}", point.stopReason, point.rounds); });
    EXPECT_THAT(stops, ElementsAre("tight 6", "tight 9", "rounds 12", "budget 3"));
}

TEST_F(Coordinator, KeepsTheSetUpOfTheFirstRound) {
    const Point point = run(sweepOf("1"), settingsFor({Strategy::Eager}, 3, 3), [](const Visit& visit) {
                            RoundResult result = taking(100);
                            result.setupNs = visit.worker == 0 ? 2e8 : 1e5;
                            result.compiledKernels = visit.worker == 0 ? 1 : 0;
                            return result;
                        }).at(0);
    EXPECT_EQ(point.setupNs, 2e8);
    EXPECT_EQ(point.compiledKernels, 1);
}

TEST_F(Coordinator, ACrashCostsOnePointAndTheReferenceIsMadeAgain) {
    const std::vector<Point> points =
        run(sweepOf("1"), settingsFor({Strategy::Eager, Strategy::Graph, Strategy::Fused}), [](const Visit& visit) {
            return visit.strategy == Strategy::Graph ? RoundResult{PointStatus::Failed, "crashed"} : taking(100);
        });
    EXPECT_THAT(log(), ElementsAre("0: eager 1", "0: graph 1", "1: reference eager 1", "1: fused 1"));
    EXPECT_EQ(statuses(), "ok,failed,ok");
    EXPECT_EQ(points.at(2).checkedAgainst, "eager");
}

TEST_F(Coordinator, ALoneStrategyIsCheckedAgainstTheSimplestAffordableOne) {
    const auto slowEager = [](const Visit& visit) {
        return visit.strategy == Strategy::Eager && visit.n > 1 ? RoundResult{PointStatus::Timeout} : taking(100);
    };
    RunSettings settings = settingsFor({Strategy::Fused});
    run(sweepOf("1, 2, 3"), settings, slowEager);
    EXPECT_THAT(log(), ElementsAre("0: reference eager 1", "0: fused 1", "0: reference eager 2", "1: reference graph 2",
                                   "1: fused 2", "1: reference graph 3", "1: fused 3"));
    settings.checksOutputs = false;
    EXPECT_EQ(run(sweepOf("1"), settings, slowEager).at(0).checkedAgainst, "");
    EXPECT_THAT(log(), ElementsAre("0: fused 1"));
}

TEST_F(Coordinator, SkipsWhatSmallerSizesForecastToPassTheBudget) {
    const std::vector<Point> points =
        run(sweepOf("1, 1000, 1000000"), settingsFor({Strategy::Eager, Strategy::Fused}), [](const Visit& visit) {
            return taking(1000 + (static_cast<double>(visit.n) * (visit.strategy == Strategy::Eager ? 5000 : 5)));
        });
    EXPECT_EQ(statuses(), "ok,ok,ok,ok,skipped,ok");
    EXPECT_THAT(points.at(4).reason, HasSubstr("going by n=1000, a call would take about 5 s"));
    EXPECT_THAT(log(), testing::Not(testing::Contains(HasSubstr("eager 1000000"))));
}

TEST_F(Coordinator, DoesNotForecastFromNoise) {
    run(sweepOf("1, 2, 1000000"), settingsFor({Strategy::Eager}),
        [](const Visit& visit) { return taking(visit.n == 2 ? 13e6 : 10e6); });
    EXPECT_EQ(statuses(), "ok,ok,ok");
}

TEST_F(Coordinator, ATimeoutSkipsLargerValuesOnlyIfTheyMeanMoreWork) {
    const auto slowAtTwo = [](const Visit& visit) {
        return visit.n == 2 ? RoundResult{PointStatus::Timeout, "slow"} : taking(100);
    };
    run(sweepOf("2, 3, 4"), settingsFor({Strategy::Eager}), slowAtTwo);
    EXPECT_EQ(statuses(), "timeout,skipped,skipped");
    run(sweepOf("2, 3, 4", "5"), settingsFor({Strategy::Eager}), slowAtTwo);
    EXPECT_EQ(statuses(), "timeout,ok,ok");
    run(sweepOf("1, 2, 3", "5"), settingsFor({Strategy::Eager}), slowAtTwo);
    EXPECT_EQ(statuses(), "ok,timeout,skipped");
}

TEST_F(Coordinator, ALateTimeoutKeepsTheEarlierRounds) {
    int visits = 0;
    const std::vector<Point> points = run(sweepOf("1"), settingsFor({Strategy::Eager}, 3, 3), [&](const Visit&) {
        return ++visits == 2 ? RoundResult{PointStatus::Timeout} : taking(100);
    });
    EXPECT_EQ(statuses(), "ok");
    EXPECT_EQ(points.at(0).rounds, 1);
    EXPECT_EQ(points.at(0).stopReason, "budget");
}

TEST_F(Coordinator, AnInterruptKeepsTheFinishedRounds) {
    EXPECT_THROW(
        run(sweepOf("1, 2"), settingsFor({Strategy::Eager}, 3, 3),
            [](const Visit& visit) { return visit.worker == 1 && visit.n == 2 ? throw Interrupted(2) : taking(9); }),
        Interrupted);
    const Session session = stored();
    EXPECT_EQ(session.summary.status, SessionStatus::Interrupted);
    EXPECT_EQ(session.points.at(0).rounds, 2);
    EXPECT_EQ(session.points.at(1).rounds, 1);
    EXPECT_TRUE(session.points.at(1).isProvisional);
}

TEST_F(Coordinator, StrategiesAreThoseThatApplyOnEachDevice) {
    RunSettings settings = settingsFor({});
    settings.devices = {"opencl:0", "cuda:0"};
    std::vector<std::string> series;
    for (const Point& point : run(sweepOf("1"), settings, steady)) {
        series.push_back(point.strategy + " " + point.device);
    }
    EXPECT_THAT(series, ElementsAre("eager opencl:0", "retrace opencl:0", "graph opencl:0", "graph cuda:0",
                                    "vectorized opencl:0", "fused opencl:0", "replay cuda:0"));
    EXPECT_THAT(toJson(*findKey(stored().settings, "strategies")), HasSubstr("replay"));
    EXPECT_EQ(deviceLabel("opencl:0", stored()), "opencl:0 (on the CPU)");
    EXPECT_EQ(deviceLabel("cuda:0", stored()) + deviceLabel("cpu", stored()), "cuda:0cpu");

    settings.strategies = {Strategy::Replay};
    EXPECT_THAT(run(sweepOf("1"), settings, steady).at(0).reason, HasSubstr("opencl:0 is none"));
    EXPECT_EQ(statuses(), "skipped,ok");
}

TEST_F(Coordinator, AnAcceleratorIsCheckedAgainstTheHost) {
    RunSettings settings = settingsFor({Strategy::Eager});
    settings.devices = {"opencl:0"};
    EXPECT_EQ(run(sweepOf("1"), settings, steady).at(0).checkedAgainst, "eager");
    EXPECT_THAT(log(), ElementsAre("0: reference eager 1", "0: eager 1 on opencl:0"));
}

TEST_F(Coordinator, PassesOnTheDataModeAndEachNewPlacementOfASeries) {
    RunSettings settings = settingsFor({Strategy::Eager}, 2, 2);
    settings.dataModes = {"resident", "host"};
    settings.logsPlacement = true;
    const auto placing = [](const Visit& visit) {
        RoundResult result = taking(100);
        if (visit.request.logsPlacement) {
            result.placementLog = {visit.request.startsOnHost && visit.n == 3 ? "b" : "a"};
        }
        return result;
    };
    std::vector<std::string> lines;
    run(sweepOf("1, 2, 3"), settings, placing,
        [&](const Progress& progress) { std::ranges::copy(progress.placementLog, std::back_inserter(lines)); });
    EXPECT_THAT(lines, ElementsAre("Placement of eager at n=1, data resident:", "a",
                                   "Placement of eager at n=1, data host:", "a",
                                   "Placement of eager at n=3, data host:", "b"));
}

TEST(SessionPlan, ChecksEveryPointOfTheSweep) {
    EXPECT_THAT(inputErrorOf([] { planSession("", sweepOf("4, -1"), {}, threeDevices()); }),
                testing::AllOf(HasSubstr("node 'x'"), HasSubstr("(at n=-1)")));
}

TEST(Examples, AllAreListedDescribedAndValid) {
    const auto isExample = [](const Resource& resource) {
        return resource.path.starts_with("examples/") && resource.path.ends_with(".json");
    };
    EXPECT_EQ(std::ssize(builtInExamples()), std::ranges::count_if(builtInResources(), isExample));
    EXPECT_EQ(builtInExamples().front().workload.sweep.at(0).param, "width");
    for (const Example& example : builtInExamples()) {
        SCOPED_TRACE(example.key);
        EXPECT_FALSE(example.workload.name.empty() || example.workload.notes.empty());
        EXPECT_TRUE(inspect(example.workload).problems.empty());
        EXPECT_GE(checkSweep(example.workload).size(), 7U);
    }
}

} // namespace
} // namespace opscope
