#include "engine/measure/repeating.h"
#include "engine/measure/session_plan.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "engine/workload/workload_file.h"
#include "tests/store/query.h"
#include "tests/workload/input_error.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each round of a point takes a little longer than the one before, whichever worker measures it.
class CountingWorker final : public Worker {
public:
    CountingWorker(std::string name, std::vector<std::string>& log) : m_name(std::move(name)), m_log(log) {}

    RoundResult measure(const RoundRequest& request, double /*limitNs*/) override {
        m_log.push_back(m_name + toJson(request.params.at(0).second));
        const double ns = 100.0 + static_cast<double>(std::ranges::count(m_log, m_log.back()));
        const CallTrace trace{.ops = {{.node = "x", .op = "add", .calls = 2, .totalNs = 60},
                                      {.node = "m", .op = "map", .calls = 1, .isTimed = false},
                                      {.op = "malloc", .kind = SpanKind::Allocation, .totalNs = 9, .exposedNs = 9}},
                              .probeNs = 5,
                              .kernelBusyNs = 60,
                              .gapNs = ns - 60,
                              .kernels = 2,
                              .peakBytes = 64};
        return {.setupNs = 7,
                .timings = {.calls = {3, {ns, ns + 1}},
                            .yardstickNs = {1, 2, 3},
                            .trace = trace,
                            .tracedCalls = 1,
                            .overheadMethod = OverheadMethod::Traced,
                            .busyThreads = 1}};
    }
    bool isUsable() const override { return true; }

private:
    std::string m_name;
    std::vector<std::string>& m_log;
};

class Repeating : public testing::Test {
protected:
    const Session& plan() const { return m_plan; }
    std::filesystem::path path() const { return m_folder.path() / "sessions.db"; }
    std::vector<std::string>& log() { return m_log; }

    SessionJob jobFor(SessionWriter& writer, const std::string& name = "") {
        return {m_plan, m_settings, [this, name] { return std::make_unique<CountingWorker>(name, m_log); }, writer};
    }
    /// Stops after so many rounds of points.
    static void measure(const std::vector<SessionJob>& jobs, int visits = -1) {
        try {
            measureSessions(jobs, [&](const Progress&) {
                if (--visits == 0) {
                    throw RunError("stopped");
                }
            });
        } catch (const RunError& error) {
            EXPECT_STREQ(error.what(), "stopped");
        }
    }
    SessionId run(int visits = -1) {
        m_log.clear();
        SessionWriter writer(path(), m_plan);
        measure({jobFor(writer)}, visits);
        return writer.id();
    }
    void resume(SessionId id) {
        const SessionReader reader(path());
        SessionWriter writer(path(), id);
        SessionJob job = jobFor(writer);
        job.soFar = pointsSoFar(reader, reader.load(id), reader.plannedPoints(id));
        measure({job});
    }
    std::string allOf(SessionId id) const {
        std::string all;
        for (const char* rows :
             {"json_array(params, status, median_ns, overhead_ns, low_ns, high_ns, rounds, samples, provisional, "
              "stop_reason, overhead_method, probe_ns, setup_ns, peak_bytes, utilisation, kernels) AS v "
              "FROM points JOIN point_details USING (point_id)",
              "json_array(node, op, kind, calls, total_ns, exposed_ns) AS v FROM ops",
              "json_array(round, kind, position, calls, ns) AS v FROM samples"}) {
            all += query(path(), fmt::format("SELECT {} WHERE session_id = {} ORDER BY point_id, v", rows,
                                             static_cast<std::int64_t>(id)));
        }
        return all;
    }

private:
    TemporaryFolder m_folder;
    RunSettings m_settings{
        .strategies = {Strategy::Graph}, .threads = {1}, .rounds = 3, .maxRounds = 3, .checksOutputs = false};
    Session m_plan = planSession("test", parseWorkload(R"({"format": 1, "params": {"n": 1}, "sweep": {"n": [1, 2]},
                                     "outputs": ["x"], "nodes": [{"id": "x", "op": "uniform", "shape": ["n"]}]})"),
                                 m_settings, {{{"cpu", "cpu"}, {Strategy::Graph}}});
    std::vector<std::string> m_log;
};

TEST_F(Repeating, AResumedSessionEndsAsIfItHadNeverStopped) {
    const std::string whole = allOf(run());
    for (int visits = 1; visits <= 6; ++visits) {
        const SessionId id = run(visits);
        EXPECT_EQ(SessionReader(path()).load(id).summary.status, SessionStatus::Interrupted);
        resume(id);
        EXPECT_EQ(SessionReader(path()).load(id).summary.status, SessionStatus::Finished);
        EXPECT_EQ(log().size(), 6) << "no round is taken twice";
        EXPECT_EQ(allOf(id), whole) << visits;
    }
}

TEST_F(Repeating, OnlyOneProgramTakesASessionOver) {
    const SessionId id = run(1);
    const SessionWriter first(path(), id);
    EXPECT_THAT(inputErrorOf([&] { SessionWriter(path(), id); }), HasSubstr("another program"));
}

TEST_F(Repeating, ResumingRefusesAFinishedSessionAnotherMachineAndOtherInputs) {
    const SessionReader reader(path());
    const auto refusal = [&](SessionId id, const Session& now) {
        return inputErrorOf([&] { requireResumable(reader.load(id), reader.plannedPoints(id), now); });
    };
    EXPECT_THAT(refusal(run(), plan()), HasSubstr("it is finished"));
    const SessionId id = run(1);
    EXPECT_NO_THROW(requireResumable(reader.load(id), reader.plannedPoints(id), plan()));
    Session changed = plan();
    changed.points.back().inputElements = 99;
    EXPECT_THAT(refusal(id, changed), HasSubstr("same points and inputs"));
    setKey(changed.machine, "processor", std::string("another"));
    EXPECT_THAT(refusal(id, changed), HasSubstr("'processor' was"));
}

TEST_F(Repeating, TwoSessionsTakeTurnsAndGoFirstInTurn) {
    SessionWriter first(path(), plan());
    SessionWriter second(path(), plan());
    measure({jobFor(first, "a"), jobFor(second, "b")});
    EXPECT_THAT(log(), ElementsAre("a1", "b1", "a2", "b2", "b1", "a1", "b2", "a2", "a1", "b1", "a2", "b2"));
    EXPECT_EQ(allOf(first.id()), allOf(second.id()));
}

TEST(Settings, AreReadBackAsTheyWereStored) {
    const JsonObject stored = describeSettings({{Strategy::Eager, Strategy::Fused},
                                                {"cpu", "opencl:0"},
                                                {1, 3},
                                                {"host"},
                                                {"jax", "torch/vmap"},
                                                {{"python/mine", "/home/mine.py"}},
                                                {},
                                                2e9,
                                                4,
                                                5,
                                                0.01,
                                                1024,
                                                false,
                                                true,
                                                17});
    EXPECT_EQ(describeSettings(parseSettings(std::get<JsonObject>(parseJson(toJson(stored))))), stored);
    for (const auto& [key, value] : stored) {
        EXPECT_THAT(inputErrorOf([&] { parseSettings({{key, std::int64_t{-1}}}); }), HasSubstr(key));
    }
    for (const char* key : {"devices", "threads", "data"}) {
        EXPECT_THAT(inputErrorOf([&] { parseSettings({{key, JsonList()}}); }), HasSubstr(key));
    }
    EXPECT_THAT(inputErrorOf([] { parseSettings({{"data", JsonList{std::string("x")}}}); }), HasSubstr("data"));
}

} // namespace
} // namespace opscope
