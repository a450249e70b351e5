#pragma once

#include "engine/measure/point_names.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "engine/store/session_writer.h"
#include "tests/store/query.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

namespace opscope {

/// Runs opscope-cli again and again on one database, and each time kills it or its worker at a random moment.
class KillTrials {
public:
    explicit KillTrials(unsigned seed) : m_random(seed) {
        writeFileAtomically(m_folder.path() / "workload.json", R"({
            "format": 1, "params": {"n": 1}, "sweep": {"n": [1, 64]}, "outputs": ["y"], "nodes": [
                {"id": "x", "op": "data.range", "inputs": ["n"]},
                {"id": "y", "op": "data.collect", "inputs": ["x"]}]})");
    }

    /// Goes on until so many signals have found their target alive. A third of them are for a worker.
    void run(int kills) {
        // A whole run says how long one takes. Its database goes, so that the first kill may fall on making one.
        const auto start = std::chrono::steady_clock::now();
        ChildProcess whole = startRun();
        linesOf(whole);
        const std::chrono::duration<double> length = std::chrono::steady_clock::now() - start;
        if (!std::filesystem::remove(database())) {
            throw RunError("opscope-cli " + whole.stop());
        }
        for (int done = 0; done < kills;) {
            done += trial(length * std::uniform_real_distribution()(m_random), done % 3 == 2) ? 1 : 0;
        }
    }

    /// That `--events` reported, over all trials.
    int reportedRounds() const { return m_reportedRounds; }
    const std::vector<std::string>& faults() const { return m_faults; }

private:
    std::filesystem::path database() const { return m_folder.path() / "sessions.db"; }

    ChildProcess startRun() const {
        return {"/bin/sh",
                {"-c",
                 "cd \"$1\" && XDG_CACHE_HOME=$1 exec \"$0\" run workload.json --db sessions.db --events "
                 "--strategy eager,graph --rounds 3 --max-rounds 3 2>errors",
                 thisProgram().replace_filename("opscope-cli"), m_folder.path()}};
    }

    static std::vector<JsonObject> linesOf(ChildProcess& process) {
        constexpr double kPatienceNs = 120e9;
        std::vector<JsonObject> events;
        while (const std::optional<std::string> line = process.readLine(kPatienceNs)) {
            events.push_back(*parseJson(*line).as<JsonObject>());
        }
        return events;
    }

    /// The process of a child that is a worker, or else 0.
    static pid_t workerOf(pid_t parent) {
        const std::string id = std::to_string(parent);
        pid_t child = 0;
        std::ifstream("/proc/" + id + "/task/" + id + "/children") >> child;
        std::string command;
        std::getline(std::ifstream("/proc/" + std::to_string(child) + "/cmdline"), command);
        return command.ends_with(std::string("worker") + '\0') ? child : 0;
    }

    bool trial(std::chrono::duration<double> delay, bool aimsAtWorker) {
        ChildProcess process = startRun();
        std::this_thread::sleep_for(delay);
        const auto parent = static_cast<pid_t>(process.id());
        const pid_t target = aimsAtWorker ? workerOf(parent) : parent;
        const bool isSent = target > 0 && kill(target, SIGKILL) == 0;
        const std::vector<JsonObject> events = linesOf(process);
        process.stop();
        verify(events, aimsAtWorker);
        return isSent && (aimsAtWorker || events.empty() || *findKey(events.back(), "event") != JsonValue("finished"));
    }

    void expect(bool isTrue, const std::string& fault) {
        if (!isTrue) {
            m_faults.push_back(fault);
        }
    }

    void verify(const std::vector<JsonObject>& events, bool aimedAtWorker) {
        const SessionReader reader(database());
        const std::string integrity = query(database(), "SELECT integrity_check AS v FROM pragma_integrity_check");
        expect(integrity == "ok", integrity);
        const std::string earlier = "SELECT count(*) AS v FROM samples WHERE session_id <= ";
        expect(query(database(), earlier + m_lastSession) == m_samples, "an earlier session has changed");
        m_lastSession = query(database(), "SELECT ifnull(max(id), 0) AS v FROM session");
        m_samples = query(database(), earlier + m_lastSession);
        if (events.empty() || findKey(events.front(), "session") == nullptr) {
            return;
        }
        const Session session = reader.load(SessionId{*findKey(events.front(), "session")->as<std::int64_t>()});
        const bool isWhole = std::ssize(session.points) == session.plannedPoints &&
                             std::ranges::all_of(session.points, [](const Point& point) { return point.rounds == 3; });
        expect(isWhole || session.summary.status == SessionStatus::Interrupted,
               "session " + m_lastSession + " lacks rounds, but does not read as interrupted");

        // The round that a worker was killed in is reported too, as one that failed.
        int excused = aimedAtWorker && !isWhole ? 1 : 0;
        for (const JsonObject& event : events) {
            if (const JsonValue* text = findKey(event, "text")) {
                ++m_reportedRounds;
                expect(holds(reader, session, *text->as<std::string>()) || excused-- > 0,
                       "session " + m_lastSession + " has lost " + *text->as<std::string>());
            }
        }
    }

    /// Whether the session has the figures, ops and samples of a round such as "round 2: graph at n=1".
    static bool holds(const SessionReader& reader, const Session& session, const std::string& round) {
        return std::ranges::any_of(session.points, [&](const Point& point) {
            const auto isThatRound = [&](const SampleSeries& series) {
                return series.round < point.rounds && round == "round " + std::to_string(series.round + 1) + ": " +
                                                                   describePoint(point, session.workload.sweep);
            };
            return point.timeNs && !reader.ops(point.id).empty() &&
                   std::ranges::any_of(reader.samples(point.id), isThatRound);
        });
    }

    TemporaryFolder m_folder;
    std::mt19937 m_random;
    std::string m_lastSession = "0";
    std::string m_samples = "0";
    int m_reportedRounds = 0;
    std::vector<std::string> m_faults;
};

} // namespace opscope
