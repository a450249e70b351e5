#include "engine/compare/op_changes.h"
#include "engine/errors.h"
#include "engine/measure/statistics.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/store/session_reader.h"
#include "engine/workload/examples.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"
#include "tests/benchmarks/goals.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

constexpr int kRepeats = 6;
constexpr double kPlantedShare = 0.25;

/// Runs opscope-cli with its default settings, into one database.
class Lab {
public:
    SessionId run(const Workload& workload, const std::string& strategies) {
        constexpr double kPatienceNs = 600e9;
        const std::filesystem::path file = m_folder.path() / "workload.json";
        saveWorkload(workload, file);
        ChildProcess process(
            thisProgram().replace_filename("opscope-cli"),
            {"run", file, "--strategy", strategies, "--db", m_folder.path() / "sessions.db", "--events"});
        while (process.readLine(kPatienceNs)) {
        }
        const SessionSummary newest = m_reader.sessions().at(0);
        if (newest.status != SessionStatus::Finished || newest.id == m_last) {
            throw RunError("opscope-cli " + process.stop());
        }
        return m_last = newest.id;
    }
    const SessionReader& reader() const { return m_reader; }

private:
    TemporaryFolder m_folder;
    SessionReader m_reader{m_folder.path() / "sessions.db"};
    SessionId m_last{};
};

struct Subject {
    Workload workload;
    std::string strategies;
    std::vector<SessionId> sessions;
};

Subject exampleWith(std::string_view key, std::string_view sweep, std::string strategies) {
    const std::vector<Example>& examples = builtInExamples();
    Workload workload = std::ranges::find(examples, key, &Example::key)->workload;
    workload.sweep = {parseSweepAxis(workload.params, sweep)};
    return {std::move(workload), std::move(strategies)};
}

/// A chain of equal ops. At larger sizes one more op also makes malloc trim its heap, which costs more than the op.
Workload chainOf(const std::vector<std::string>& ids) {
    std::string nodes = R"({"id": "x", "op": "uniform", "shape": ["n"]})";
    std::string last = "x";
    for (const std::string& id : ids) {
        nodes += fmt::format(R"(, {{"id": "{}", "op": "tanh", "inputs": ["{}"]}})", id, last);
        last = id;
    }
    return parseWorkload(fmt::format(R"({{"format": 1, "params": {{"n": 1}}, "sweep": {{"n": [1024, 2048, 4096, 8192]}},
                                          "nodes": [{}], "outputs": ["{}"]}})",
                                     nodes, last));
}

/// The point's workload with a spin after its output.
Workload withSpin(Workload workload, const Point& point, double ns) {
    workload.params = point.params;
    workload.sweep.clear();
    workload.graph.nodes.push_back(
        {.id = "planted", .op = "spin", .inputs = {workload.graph.outputs.at(0)}, .attributes = {{"us", ns / 1e3}}});
    workload.graph.outputs = {"planted"};
    return workload;
}

struct Tally {
    int points = 0;
    std::map<Verdict, int> verdicts;
    /// Those whose largest change op by op is the planted node.
    int named = 0;

    void add(const SessionReader& reader, SessionId before, SessionId after) {
        for (const ComparedPoint& point : compareSessions(reader, before, after).points) {
            const std::vector<OpChange> changes = opChanges(reader, point);
            ++points;
            ++verdicts[point.verdict];
            named += !changes.empty() && changes.front().node == "planted" ? 1 : 0;
        }
    }
    double percent(int count) const { return 100.0 * count / points; }
};

Goal plantedGoal(const std::string& subject, Tally tally) {
    const double slower = tally.percent(tally.verdicts[Verdict::Slower]);
    const double named = tally.percent(tally.named);
    return {subject,
            fmt::format("of {} points {:.1f}% slower, and in {:.1f}% the largest change is that op", tally.points,
                        slower, named),
            "90% each", slower >= 90 && named >= 90};
}

/// Every two runs of each workload.
Goal identicalGoal(const SessionReader& reader, const std::vector<Subject>& subjects) {
    Tally tally;
    for (const Subject& subject : subjects) {
        for (std::size_t later = 1; later < subject.sessions.size(); ++later) {
            for (std::size_t earlier = 0; earlier < later; ++earlier) {
                tally.add(reader, subject.sessions[earlier], subject.sessions[later]);
            }
        }
    }
    const double changed = tally.percent(tally.verdicts[Verdict::Faster] + tally.verdicts[Verdict::Slower]);
    const double same = tally.percent(tally.verdicts[Verdict::Same]);
    return {"Verdicts on identical workloads, run at different times",
            fmt::format("of {} points {:.1f}% faster or slower, {:.1f}% same within {:g}%", tally.points, changed, same,
                        100 * kDefaultMinimumEffect),
            "of 200 or more, at most 2% and at least 80%", tally.points >= 200 && changed <= 2 && same >= 80};
}

/// A spin cannot be much shorter than this and still take its time.
constexpr double kShortestSpinNs = 1000;

void plantSpins(Lab& lab, const Subject& subject, Tally& tally) {
    std::vector<Session> runs;
    runs.reserve(subject.sessions.size());
    for (const SessionId id : subject.sessions) {
        runs.push_back(lab.reader().load(id));
    }
    for (std::size_t index = 0; index < runs.front().points.size(); ++index) {
        std::vector<double> timesNs(runs.size());
        std::ranges::transform(runs, timesNs.begin(),
                               [&](const Session& run) { return run.points.at(index).timeNs.value().value; });
        const Point& point = runs.front().points[index];
        if (const double spinNs = kPlantedShare * median(timesNs); spinNs >= kShortestSpinNs) {
            const SessionId slowed = lab.run(withSpin(subject.workload, point, spinNs), point.strategy);
            for (const SessionId plain : subject.sessions) {
                tally.add(lab.reader(), plain, slowed);
            }
        }
    }
}

} // namespace

std::vector<Goal> measureVerdicts() {
    Lab lab;
    std::vector<Subject> subjects{exampleWith("normalize-rows", "n=1,16,256,4096", "eager,graph,vectorized,fused"),
                                  exampleWith("counted-loop", "width=16,4096", "eager,retrace,graph,fused"),
                                  exampleWith("scale-and-shift", "n=1024", "graph,fused"),
                                  {chainOf({"a", "b", "c", "d"}), "eager,graph"}};
    std::vector<SessionId> longerChains;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
        for (Subject& subject : subjects) {
            subject.sessions.push_back(lab.run(subject.workload, subject.strategies));
        }
        longerChains.push_back(lab.run(chainOf({"a", "b", "planted", "c", "d"}), subjects.back().strategies));
    }
    Tally fifthOps;
    for (const SessionId plain : subjects.back().sessions) {
        for (const SessionId slowed : longerChains) {
            fifthOps.add(lab.reader(), plain, slowed);
        }
    }
    Tally spins;
    for (const Subject& subject : subjects) {
        plantSpins(lab, subject, spins);
    }
    return {identicalGoal(lab.reader(), subjects), plantedGoal("A fifth op planted among four equal ones", fifthOps),
            plantedGoal("A spin of 25% of the usual time planted in each", spins)};
}

} // namespace opscope
