#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/events.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_output.h"
#include "app/cli/progress_bar.h"
#include "app/cli/session_json.h"
#include "app/cli/session_tables.h"
#include "engine/errors.h"
#include "engine/measure/point_names.h"
#include "engine/measure/session_plan.h"
#include "engine/measure/worker_process.h"
#include "engine/platform/child_process.h"
#include "engine/platform/interrupt.h"

#include <fmt/core.h>

#include <iostream>

namespace opscope::cli {
namespace {

std::string sessionName(const Arguments& arguments, const Workload& workload) {
    if (arguments.name && !arguments.name->empty()) {
        return *arguments.name;
    }
    return workload.name.empty() ? std::filesystem::path(arguments.file).stem().string() : workload.name;
}

SessionId measure(const Arguments& arguments, const Session& plan, const RunSettings& settings) {
    catchInterrupts();
    SessionWriter writer(databaseFrom(arguments), plan);
    const WorkerFactory startWorker = [&] { return startWorkerProcess(thisProgram(), plan.workload); };
    try {
        if (arguments.printsEvents) {
            printSessionEvent(writer.id(), plan.plannedPoints);
            measureSession(plan, settings, startWorker, writer, [](const Progress& progress) {
                printLog(progress.placementLog);
                printProgressEvent(progress);
            });
        } else {
            ProgressBar bar;
            measureSession(plan, settings, startWorker, writer, [&](const Progress& progress) {
                if (!progress.placementLog.empty()) {
                    bar.clear();
                    printLog(progress.placementLog);
                }
                bar.show(progress);
            });
        }
    } catch (const Interrupted&) {
        printMessage(fmt::format("interrupted; session {} keeps the rounds that were finished",
                                 static_cast<std::int64_t>(writer.id())));
        throw;
    }
    return writer.id();
}

void printSession(const Arguments& arguments, const SessionReader& reader, const Session& session) {
    if (arguments.printsJson) {
        printJsonLine(sessionAsJson(session, reader, arguments.printsOps));
    } else {
        printText(sessionAsTables(session, reader, arguments.printsOps) +
                  pipelineTables(session, reader, arguments.pipeline));
    }
}

/// Names the first point that went wrong. The results hold the reasons of all.
int reportFailures(const Session& session) {
    std::vector<const Point*> failures;
    for (const Point& point : session.points) {
        if (point.status == PointStatus::Failed || point.status == PointStatus::Mismatch) {
            failures.push_back(&point);
        }
    }
    if (failures.empty()) {
        return kExitDone;
    }
    printMessage(fmt::format("{} of {} points went wrong, first {}: {}", failures.size(), session.points.size(),
                             describePoint(*failures.front(), session.workload.sweep), failures.front()->reason));
    return kExitFailed;
}

} // namespace

int runSession(const Arguments& arguments) {
    if (arguments.printsEvents && (arguments.printsJson || arguments.printsOps)) {
        throw InputError("--events prints no results, so it takes neither --json nor --ops; use `show` afterwards");
    }
    if (arguments.pipeline && (*arguments.pipeline != "all" || arguments.printsEvents)) {
        throw InputError(
            "run takes only `--pipeline all`, and not with --events; use `show` afterwards to choose points");
    }
    const RunSettings settings = settingsFrom(arguments);
    const Workload workload = workloadFrom(arguments);
    const DeviceSurvey survey = surveyInChildProcess(thisProgram(), workload, settings.devices);
    const SessionId id =
        measure(arguments, planSession(sessionName(arguments, workload), workload, settings, survey), settings);

    const SessionReader reader(databaseFrom(arguments));
    const Session session = reader.load(id);
    if (!arguments.printsEvents) {
        printSession(arguments, reader, session);
    }
    return reportFailures(session);
}

int showSession(const Arguments& arguments) {
    const SessionReader reader(databaseFrom(arguments));
    printSession(arguments, reader, reader.load(reader.find(arguments.session)));
    return kExitDone;
}

int serveAsWorker(const Arguments& /*arguments*/) {
    serveRounds(std::cin, std::cout);
    return kExitDone;
}

int serveAsSurveyor(const Arguments& /*arguments*/) {
    serveSurvey(std::cin, std::cout);
    return kExitDone;
}

} // namespace opscope::cli
