#include "engine/platform/child_process.h"
#include "tests/cli/cli_fixture.h"

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

namespace opscope {
namespace {

using testing::HasSubstr;

/// Only a test that fails waits this long.
constexpr std::chrono::duration<double, std::nano> kPatience = std::chrono::minutes(2);

bool isRunning(pid_t process) {
    std::ifstream file("/proc/" + std::to_string(process) + "/stat");
    std::string status;
    return std::getline(file, status) && status.find(") Z") == std::string::npos;
}

bool ends(pid_t process) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (isRunning(process) && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return !isRunning(process);
}

JsonList readEvents(ChildProcess& run, std::size_t most = SIZE_MAX) {
    JsonList events;
    while (events.size() < most) {
        const std::optional<std::string> line = run.readLine(kPatience.count());
        if (!line) {
            break;
        }
        events.push_back(parseJson(*line));
    }
    return events;
}

class Processes : public Cli {
protected:
    /// A call returns at once at k = 1 and at k = 3, and takes an hour at k = 2.
    Processes() {
        write("stuck.json", R"("k": 1)", R"({"id": "x", "op": "uniform", "shape": [4]},
              {"id": "y", "op": "sleep", "inputs": ["x"], "us": "(k - 1) * (3 - k) * 3600000000"})");
    }

    std::unique_ptr<ChildProcess> start(const std::string& arguments) const {
        return std::make_unique<ChildProcess>("/bin/sh", std::vector<std::string>{"-c", command(arguments)});
    }

    /// A run that has committed its first point, and will not get past the second by itself.
    std::unique_ptr<ChildProcess> startStuckRun() const {
        auto run = start("run stuck.json --sweep k=1,2,3 --strategy eager --rounds 1 --budget 9999 --events");
        EXPECT_EQ(columnOf(readEvents(*run, 2), "event"), "session,progress");
        return run;
    }

    pid_t firstWorker() const { return std::stoi(sql("SELECT process AS v FROM samples LIMIT 1")); }
    JsonValue session() const { return parseJson(cli("show 1 --json").out); }
};

TEST_F(Processes, EventsFollowARunFromStartToEnd) {
    const JsonList events = readEvents(*start("run rows.json --strategy graph --rounds 2 --max-rounds 2 --events"));
    ASSERT_EQ(columnOf(events, "event"), "session,progress,progress,progress,progress,finished");
    EXPECT_EQ(textAt(events[0], "session") + " " + textAt(events[0], "points"), "1 2");
    const JsonList progress(events.begin() + 1, events.end() - 1);
    EXPECT_EQ(columnOf(progress, "done") + " of " + columnOf(progress, "total"), "1,2,3,4 of 4,4,4,4");
    EXPECT_EQ(textAt(progress[1], "text"), "round 1: graph at n=8");
}

TEST_F(Processes, EventsTellOfBadInput) {
    const JsonList events = readEvents(*start("run rows.json --set n=-1 --events"));
    ASSERT_EQ(columnOf(events, "event"), "error,finished");
    EXPECT_EQ(textAt(events[0], "node"), "x");
    EXPECT_THAT(textAt(readEvents(*start("run rows.json --events --nope")).at(0), "message"), HasSubstr("--nope"));
}

TEST_F(Processes, AKilledWorkerCostsOnePoint) {
    const auto run = startStuckRun();
    EXPECT_EQ(textAt(session(), "status"), "running");
    ASSERT_EQ(kill(firstWorker(), SIGKILL), 0);
    EXPECT_EQ(columnOf(readEvents(*run), "event"), "progress,progress,finished");
    EXPECT_EQ(run->stop(), "exited with status 1");

    const JsonValue stored = session();
    EXPECT_EQ(textAt(stored, "status"), "interrupted");
    EXPECT_EQ(columnOf(listAt(stored, "points"), "status"), "ok,failed,ok");
    EXPECT_THAT(textAt(listAt(stored, "points").at(1), "reason"), HasSubstr("signal 9"));
}

TEST_F(Processes, AKilledWorkerCostsOneRoundWhichResumeTakes) {
    write("slow.json", R"("k": 1)", R"({"id": "x", "op": "uniform", "shape": ["k"]},
          {"id": "y", "op": "sleep", "inputs": ["x"], "us": 20000})");
    // The worker of a round is known once it has measured the first point, and is killed in the second.
    for (const int round : {0, 1}) {
        const auto run = start("run slow.json --sweep k=1,2 --strategy eager --rounds 2 --max-rounds 2 --events");
        const std::string id = textAt(readEvents(*run, round == 0 ? 2 : 4).at(0), "session");
        ASSERT_EQ(kill(std::stoi(sql("SELECT process AS v FROM samples ORDER BY session_id DESC, round DESC LIMIT 1")),
                       SIGKILL),
                  0);
        readEvents(*run);
        EXPECT_EQ(run->stop(), "exited with status 1");
        std::string state = "SELECT status || rounds AS v FROM point WHERE session_id = " + id;
        state.append(" UNION ALL SELECT status FROM session WHERE id = ").append(id);
        EXPECT_EQ(sql(state), round == 0 ? "ok2,failed0,interrupted" : "ok2,ok1,interrupted");
        EXPECT_EQ(cli("resume " + id).status, 0);
        EXPECT_EQ(sql(state), "ok2,ok2,finished");
    }
}

TEST_F(Processes, AWorkerIsStoppedAtTheBudgetAndTheSweepGoesOn) {
    const JsonList all = points("stuck.json --sweep k=2,3 --strategy eager --rounds 1 --budget 2");
    EXPECT_EQ(columnOf(all, "status"), "timeout,ok");
    EXPECT_THAT(textAt(all.at(0), "reason"), HasSubstr("time budget of 2 s"));
}

class Stopping : public Processes, public testing::WithParamInterface<std::pair<int, std::string>> {};

TEST_P(Stopping, LeavesAnInterruptedSessionAndNoWorker) {
    const auto& [signal, ending] = GetParam();
    const auto run = startStuckRun();
    const pid_t worker = firstWorker();
    ASSERT_TRUE(isRunning(worker));
    ASSERT_EQ(kill(static_cast<pid_t>(run->id()), signal), 0);
    EXPECT_EQ(columnOf(readEvents(*run), "event"), signal == SIGKILL ? "" : "finished");
    EXPECT_TRUE(ends(worker));
    EXPECT_THAT(run->stop(), HasSubstr(ending));

    const JsonValue stored = session();
    EXPECT_EQ(textAt(stored, "status"), "interrupted");
    EXPECT_EQ(columnOf(listAt(stored, "points"), "status"), "ok");
    EXPECT_EQ(sql("SELECT integrity_check AS v FROM pragma_integrity_check"), "ok");
}

INSTANTIATE_TEST_SUITE_P(Signals, Stopping,
                         testing::Values(std::pair(SIGINT, "status 130"), std::pair(SIGTERM, "status 143"),
                                         std::pair(SIGKILL, "signal 9")));

} // namespace
} // namespace opscope
