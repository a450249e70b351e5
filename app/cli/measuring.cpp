#include "app/cli/measuring.h"

#include "app/cli/argument_values.h"
#include "app/cli/events.h"
#include "app/cli/output.h"
#include "app/cli/progress_bar.h"
#include "engine/measure/worker_process.h"
#include "engine/platform/child_process.h"
#include "engine/platform/interrupt.h"
#include "engine/platform/process_identity.h"

#include <fmt/core.h>

namespace opscope::cli {

SessionJob jobFor(const Run& run, SessionWriter& writer) {
    return {run.plan, run.settings, [&run] { return startWorkerProcess(thisProgram(), run.plan.workload); }, writer};
}

void measure(const Arguments& arguments, const std::vector<SessionJob>& jobs) {
    ProgressBar bar;
    try {
        for (const SessionJob& job : jobs) {
            if (arguments.printsEvents) {
                printSessionEvent(job.writer.id(), job.plan.plannedPoints);
            }
        }
        measureSessions(jobs, [&](const Progress& progress) {
            if (!progress.placementLog.empty()) {
                bar.clear();
                printLog(progress.placementLog);
            }
            if (arguments.printsEvents) {
                printProgressEvent(progress);
            } else {
                bar.show(progress);
            }
        });
    } catch (const Interrupted&) {
        bar.clear();
        for (const SessionJob& job : jobs) {
            printMessage(fmt::format("interrupted; session {0} keeps the rounds that were finished, and "
                                     "`opscope-cli resume {0}` takes the rest",
                                     static_cast<std::int64_t>(job.writer.id())));
        }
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
    measure(arguments, {jobFor(before, beforeWriter), jobFor(after, afterWriter)});
    return {beforeWriter.id(), afterWriter.id()};
}

} // namespace opscope::cli
