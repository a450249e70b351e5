#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/compare_commands.h"
#include "app/cli/machine_choice.h"
#include "app/cli/measuring.h"
#include "app/cli/output.h"
#include "app/cli/session_commands.h"
#include "engine/analysis/session_points.h"
#include "engine/errors.h"
#include "engine/measure/point_names.h"
#include "engine/measure/repeating.h"
#include "engine/measure/session_plan.h"
#include "engine/platform/interrupt.h"
#include "engine/remote/hosts.h"
#include "engine/store/session_labels.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace opscope::cli {
namespace {

/// Enough to halve the interval of an ordinary run.
constexpr int kInterleavedRounds = 30;
constexpr std::string_view kInterleavedSuffix = " (interleaved)";

void checkOutputFlags(const Arguments& arguments) {
    if (arguments.printsEvents && (arguments.printsJson || arguments.printsOps)) {
        throw InputError("--events prints no results, so it takes neither --json nor --ops; use `show` afterwards");
    }
    if (arguments.pipeline && (*arguments.pipeline != "all" || arguments.printsEvents)) {
        throw InputError(
            "run takes only `--pipeline all`, and not with --events; use `show` afterwards to choose points");
    }
}

void label(const Arguments& arguments, SessionSummary& summary) {
    if (arguments.name && !arguments.name->empty()) {
        summary.name = *arguments.name;
        if (std::ranges::all_of(summary.name, isDigit)) {
            printMessage(fmt::format("warning: other commands will take the name '{}' for an id", summary.name));
        }
    }
    summary.notes = arguments.notes.value_or("");
    summary.tags = splitTags(arguments.tags);
}

/// Names the first point that went wrong. The results hold the reasons of all.
int reportFailures(const Session& session) {
    std::vector<const Point*> failures;
    for (const Point& point : session.points) {
        if (isFailure(point.status)) {
            failures.push_back(&point);
        }
    }
    const bool isCutShort = session.summary.status == SessionStatus::Interrupted;
    if (isCutShort) {
        printMessage(
            fmt::format("a worker was killed, so session {0} lacks some rounds; `opscope-cli resume {0}` takes them",
                        static_cast<std::int64_t>(session.summary.id)));
    }
    if (failures.empty()) {
        return isCutShort ? kExitFailed : kExitDone;
    }
    printMessage(fmt::format("{} of {} points went wrong, first {}: {}", failures.size(), session.points.size(),
                             describePoint(*failures.front(), session.workload.sweep), failures.front()->reason));
    return kExitFailed;
}

int report(const Arguments& arguments, SessionId id) {
    const SessionReader reader(databaseFrom(arguments));
    const Session session = reader.load(id);
    if (!arguments.printsEvents) {
        printSession(arguments, reader, session);
    }
    return reportFailures(session);
}

/// Before the run, so that there is time to stop it.
void warnOfMissingFrameworks(const Session& plan) {
    std::set<std::string> told;
    for (const Point& point : plan.points) {
        if (runsInPython(point) && point.status == PointStatus::Skipped && told.insert(point.reason).second) {
            printMessage(point.reason);
        }
    }
}

int measureAndReport(const Arguments& arguments, const Run& run) {
    warnOfMissingFrameworks(run.plan);
    catchInterrupts();
    SessionWriter writer(databaseFrom(arguments), run.plan);
    measure(arguments, *run.machine, {jobFor(run, writer)});
    return report(arguments, writer.id());
}

using SharedMachine = std::shared_ptr<Machine>;

Run runAgain(const SharedMachine& machine, const Session& stored, std::span<const Point> points,
             const RunSettings& settings) {
    const DeviceSurvey survey = machine->surveyDevices(stored.workload, settings.devices);
    return {planAgain(stored, points, settings, survey, machine->describe()), settings, machine};
}

/// As the session was measured, but for the flags.
Run runAgain(const Arguments& arguments, const Session& stored, std::span<const Point> points) {
    const RunSettings settings = settingsOf(stored);
    const SharedMachine machine = machineToMeasureOn(arguments, &stored);
    return runAgain(machine, stored, points, settingsFrom(arguments, settings, machine.get()));
}

Run oneOfTwo(const Arguments& arguments, const SharedMachine& machine, const Session& stored,
             std::span<const Point> points) {
    RunSettings settings = settingsOf(stored);
    settings.rounds = settings.maxRounds = kInterleavedRounds;
    settings = settingsFrom(arguments, settings, machine.get());
    // Every round of one needs its partner in the other.
    settings.maxRounds = settings.rounds;
    Run run = runAgain(machine, stored, points, settings);
    // It may have only some of the points, so it must not take the place of the session of that name.
    if (std::string& name = run.plan.summary.name; !name.ends_with(kInterleavedSuffix)) {
        name += kInterleavedSuffix;
    }
    label(arguments, run.plan.summary);
    return run;
}

int rerunInterleaved(const Arguments& arguments, const SessionReader& reader) {
    if (arguments.printsOps || arguments.pipeline) {
        throw InputError("two sessions print their comparison; use `compare --ops` or `show` afterwards");
    }
    const Comparison earlier =
        comparisonFrom(arguments, reader, reader.find(arguments.sessions[0]), reader.find(arguments.sessions[1]));
    std::vector<Point> beforePoints;
    std::vector<Point> afterPoints;
    for (const ComparedPoint& point : earlier.points) {
        if (!arguments.choosesInconclusive || point.verdict == Verdict::Inconclusive) {
            beforePoints.push_back(point.before);
            afterPoints.push_back(point.after);
        }
    }
    if (beforePoints.empty()) {
        throw InputError("there is nothing to run again: " + tallyOf(earlier));
    }
    if (!canBeSettledHere(earlier)) {
        printMessage("the sessions differ in machine or versions, and both will now run on the same one");
    }
    const SharedMachine machine = machineToMeasureOn(arguments, &earlier.after);
    const Run before = oneOfTwo(arguments, machine, earlier.before, beforePoints);
    const Run after = oneOfTwo(arguments, machine, earlier.after, afterPoints);

    const auto [beforeId, afterId] = measureInterleaved(arguments, before, after);
    const Comparison settled = compareSessions(reader, beforeId, afterId, earlier.options);
    if (!arguments.printsEvents) {
        printComparisons(arguments, reader, {settled});
    }
    return std::max(reportFailures(settled.before), reportFailures(settled.after));
}

} // namespace

int runSession(const Arguments& arguments) {
    checkOutputFlags(arguments);
    const Workload workload = workloadFrom(arguments);
    if (arguments.host) {
        checkSweep(workload); // Before a wait in a cluster's queue.
    }
    const SharedMachine machine = machineToMeasureOn(arguments);
    const RunSettings settings = settingsFrom(arguments, defaultSettingsOn(*machine), machine.get());
    const std::string name =
        workload.name.empty() ? std::filesystem::path(arguments.file).stem().string() : workload.name;
    Run run = planRun(machine, name, workload, settings);
    label(arguments, run.plan.summary);
    return measureAndReport(arguments, run);
}

int rerunSessions(const Arguments& arguments) {
    checkOutputFlags(arguments);
    if (arguments.sessions.size() > 2) {
        throw InputError("rerun takes one session, or two to interleave");
    }
    const SessionReader reader(databaseFrom(arguments));
    if (arguments.sessions.size() == 2) {
        return rerunInterleaved(arguments, reader);
    }
    if (arguments.choosesInconclusive || arguments.oldSeries || arguments.newSeries || arguments.minimumEffect) {
        throw InputError("--inconclusive, --old-series, --new-series and --min-effect need two sessions");
    }
    const Session stored = reader.load(reader.find(arguments.sessions.front()));
    Run run = runAgain(arguments, stored, reader.plannedPoints(stored.summary.id));
    label(arguments, run.plan.summary);
    return measureAndReport(arguments, run);
}

int resumeSession(const Arguments& arguments) {
    checkOutputFlags(arguments);
    const SessionReader reader(databaseFrom(arguments));
    const SessionId id = reader.find(arguments.session);
    const Session stored = reader.load(id);
    if (!hostNameOf(stored.machine).empty()) {
        requireInterrupted(stored); // Before a wait in a cluster's queue.
    }
    const std::vector<Point> planned = reader.plannedPoints(id);
    Run run = runAgain(arguments, stored, planned);
    run.plan.disturbances = stored.disturbances;
    requireResumable(stored, planned, run.plan);

    catchInterrupts();
    SessionWriter writer(databaseFrom(arguments), id);
    SessionJob job = jobFor(run, writer);
    // Read only now that no other program can add to it.
    job.soFar = pointsSoFar(reader, reader.load(id), planned);
    measure(arguments, *run.machine, {job});
    return report(arguments, id);
}

} // namespace opscope::cli
