#include "engine/measure/units.h"
#include "engine/store/schema.h"
#include "engine/store/session_copier.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "tests/benchmarks/goals.h"
#include "tests/cli/kill_trials.h"

#include <fmt/format.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Runs opscope-cli to its end, with the database's folder as its cache, and gives the time that took.
double timeCliNs(const fs::path& database, std::vector<std::string> arguments) {
    constexpr double kPatienceNs = 600e9;
    arguments.insert(arguments.begin(), {"XDG_CACHE_HOME=" + database.parent_path().string(),
                                         thisProgram().replace_filename("opscope-cli")});
    arguments.insert(arguments.end(), {"--db", database});
    const auto start = std::chrono::steady_clock::now();
    ChildProcess process("/usr/bin/env", arguments);
    while (process.readLine(kPatienceNs)) {
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    if (const std::string ending = process.stop(); ending != "exited with status 0") {
        throw RunError(fmt::format("opscope-cli {} {}", arguments[2], ending));
    }
    return time.count();
}

void measureInto(const fs::path& database, const Workload& workload) {
    const fs::path file = database.parent_path() / "workload.json";
    saveWorkload(workload, file);
    timeCliNs(database, {"run", file, "--events"});
}

std::int64_t bytesOf(const fs::path& file) {
    return static_cast<std::int64_t>(fs::file_size(file));
}

/// Measures a map, a loop and a pipeline with the default settings, and stores copies of them in turn.
void fill(const fs::path& database, int sessions) {
    const fs::path originals = database.parent_path() / "originals.db";
    std::int64_t measured = 0;
    for (const Example& example : builtInExamples()) {
        if (example.key == "normalize-rows" || example.key == "counted-loop" || example.key == "csv-pipeline") {
            measureInto(originals, example.workload);
            ++measured;
        }
    }
    Database from = openSessionDatabase(originals);
    Database to = openSessionDatabase(database);
    SessionCopier copier(tablesOf(to), from, to);
    for (int index = 0; index < sessions; ++index) {
        from.execute("UPDATE session SET uuid = lower(hex(randomblob(16)))");
        Transaction transaction(to, Transaction::Access::Write);
        copier.copy(SessionId{1 + (index % measured)});
        transaction.commit();
    }
}

Goal sizeGoal(const std::string& subject, std::string_view workload) {
    constexpr std::int64_t kMostBytes = 5'000'000;
    const TemporaryFolder folder;
    const fs::path database = folder.path() / "sessions.db";
    timeCliNs(database, {"sessions"});
    const std::int64_t emptyBytes = bytesOf(database);
    measureInto(database, parseWorkload(workload));
    const std::int64_t addedBytes = bytesOf(database) - emptyBytes;
    const std::string timed = query(database, "SELECT count(median_ns) AS v FROM points");
    return {subject,
            fmt::format("{}, with {} of {} points timed", formatBytes(addedBytes), timed,
                        query(database, "SELECT count(*) AS v FROM points")),
            "under 5 MB", addedBytes < kMostBytes && timed != "0"};
}

} // namespace

std::vector<Goal> measureKills() {
    KillTrials trials(2026);
    trials.run(100);
    return {{"100 kills of a run or its worker at random moments",
             fmt::format("{} rounds reported, {} faults {}", trials.reportedRounds(), trials.faults().size(),
                         fmt::join(trials.faults(), "; ")),
             "integrity_check passes, and no reported round is lost",
             trials.faults().empty() && trials.reportedRounds() > 0}};
}

std::vector<Goal> measureManySessions() {
    const TemporaryFolder folder;
    const fs::path database = folder.path() / "sessions.db";
    fill(database, 1000);
    const auto goalOf = [&](const std::string& subject, const std::vector<std::vector<std::string>>& commands) {
        double longestNs = 0;
        for (const std::vector<std::string>& command : commands) {
            longestNs = std::max(longestNs, timeCliNs(database, command));
        }
        return Goal{subject, fmt::format("{}, the longest of {}", formatDuration(longestNs), commands.size()),
                    "under 1 s", longestNs < 1e9};
    };
    const std::string held =
        fmt::format("1,000 sessions ({} points, {})", query(database, "SELECT count(*) AS v FROM points"),
                    formatBytes(bytesOf(database)));
    std::vector<Goal> goals{
        goalOf("Listing " + held, {{"sessions"}, {"sessions", "--json"}}),
        goalOf("Showing one of them",
               {{"show", "1"}, {"show", "500"}, {"show", "999", "--json"}, {"show", "1000", "--ops"}})};
    // This cache has not seen the file, so the first write checks all its pages.
    const double checkNs = timeCliNs(database, {"rename", "1", "first"});
    goals.push_back(goalOf(fmt::format("Renaming one, after a first write that took {}", formatDuration(checkNs)),
                           {{"rename", "2", "second"}, {"rename", "3", "third"}}));
    return goals;
}

std::vector<Goal> measureLongRuns() {
    return {sizeGoal("What a loop of 10^7 steps adds to the database", R"({"format": 1, "outputs": ["y"], "nodes": [
                {"id": "y", "op": "while", "inputs": [0], "test": "i < 10000000", "body": {
                    "args": ["i"], "nodes": [{"id": "z", "op": "expr", "text": "i + 1"}], "outputs": ["z"]}}]})"),
            sizeGoal("What a stream of 10^7 elements adds", R"({"format": 1, "outputs": ["y"], "nodes": [
                {"id": "x", "op": "data.range", "inputs": [10000000]},
                {"id": "m", "op": "data.map", "inputs": ["x"], "body": {
                    "args": ["e"], "nodes": [{"id": "z", "op": "expr", "text": "e + 1"}], "outputs": ["z"]}},
                {"id": "y", "op": "data.collect", "inputs": ["m"]}]})")};
}

} // namespace opscope
