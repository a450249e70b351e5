#include "app/cli/measuring.h"

#include "app/cli/argument_values.h"
#include "app/cli/events.h"
#include "app/cli/output.h"
#include "app/cli/progress_bar.h"
#include "engine/measure/session_plan.h"
#include "engine/platform/interrupt.h"
#include "engine/platform/process_identity.h"
#include "engine/remote/connection.h"

#include <fmt/core.h>

namespace opscope::cli {

Run planRun(const std::shared_ptr<Machine>& machine, std::string name, const Workload& workload,
            const RunSettings& settings) {
    const DeviceSurvey survey = machine->surveyDevices(workload, settings.devices);
    return {planSession(std::move(name), workload, settings, survey, machine->describe()), settings, machine};
}

SessionJob jobFor(const Run& run, SessionWriter& writer) {
    return {run.plan, run.settings, [&run] { return run.machine->startWorker(run.plan.workload); }, writer};
}

void measure(const Arguments& arguments, Machine& machine, const std::vector<SessionJob>& jobs) {
    ProgressBar bar;
    const auto offerToResume = [&] {
        bar.clear();
        for (const SessionJob& job : jobs) {
            printMessage(fmt::format("interrupted; session {0} keeps the rounds that were finished, and "
                                     "`opscope-cli resume {0}` takes the rest",
                                     static_cast<std::int64_t>(job.writer.id())));
        }
    };
    try {
        for (const SessionJob& job : jobs) {
            if (arguments.printsEvents) {
                printSessionEvent(job.writer.id(), job.plan.plannedPoints);
            }
        }
        const auto show = [&](const Progress& progress) {
            if (!progress.placementLog.empty()) {
                bar.clear();
                printLog(progress.placementLog);
            }
            if (arguments.printsEvents) {
                printProgressEvent(progress);
            } else {
                bar.show(progress);
            }
        };
        measureSessions(jobs, show, [&] { return machine.disturbances(); });
    } catch (const Interrupted&) {
        offerToResume();
        throw;
    } catch (const ConnectionLost&) {
        offerToResume();
        throw;
    }
}

std::pair<SessionId, SessionId> measureInterleaved(const Arguments& arguments, Run before, Run after) {
    for (Run* run : {&before, &after}) {
        run->plan.settings.emplace_back(kInterleavedKey,
                                        fmt::format("{:x}", std::hash<std::string>()(processIdentity())));
    }
    catchInterrupts();
    SessionWriter beforeWriter(databaseFrom(arguments), before.plan);
    SessionWriter afterWriter(databaseFrom(arguments), after.plan);
    measure(arguments, *after.machine, {jobFor(before, beforeWriter), jobFor(after, afterWriter)});
    return {beforeWriter.id(), afterWriter.id()};
}

} // namespace opscope::cli
