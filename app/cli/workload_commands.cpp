#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/framework_commands.h"
#include "app/cli/output.h"
#include "app/cli/tensor_output.h"
#include "engine/check/inspect.h"
#include "engine/check/lower.h"
#include "engine/devices/device_list.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/findings/warnings.h"
#include "engine/measure/placement_log.h"
#include "engine/measure/session_plan.h"

#include <fmt/format.h>

namespace opscope::cli {
namespace {

template <class Value>
Value onlyValue(std::string_view flag, const std::vector<Value>& values) {
    if (values.size() != 1) {
        throw InputError(fmt::format("eval takes one value for {}; `run` takes several", flag));
    }
    return values.front();
}

} // namespace

int checkWorkload(const Arguments& arguments) {
    const Workload workload = workloadFrom(arguments);
    const std::vector<Problem> problems = inspect(workload).problems;
    for (const Problem& problem : problems) {
        printMessage(InputError(problem.node, problem.message).what());
    }
    if (!problems.empty()) {
        return kExitBadInput;
    }
    const std::size_t sizes = checkSweep(workload).size();
    for (const Warning& warning : warningsAbout(workload)) {
        printMessage("warning: " + warning.text);
    }
    printText(fmt::format("{} is valid{}\n", onOneLine(arguments.file),
                          sizes > 1 ? fmt::format(" at all {} points of its sweep", sizes) : ""));
    return kExitDone;
}

int evaluateWorkload(const Arguments& arguments) {
    const RunSettings settings = settingsFrom(arguments);
    const ExecutionOptions options{
        .strategy = arguments.strategies.empty() ? Strategy::Graph : onlyValue("--strategy", settings.strategies),
        .device = requireDevice(onlyValue("--device", settings.devices)).name,
        .memoryCapBytes = settings.memoryCapBytes,
        .startsOnHost = onlyValue("--data", settings.dataModes) == "host",
        .isPlacementStrict = settings.isPlacementStrict};
    const std::int64_t head = headFrom(arguments);
    const host::ThreadLimit threads(onlyValue("--threads", settings.threads));
    const Workload workload = workloadFrom(arguments);
    const std::shared_ptr<const Program> program = lower(workload, workload.params);
    if (!settings.frameworks.empty()) {
        onlyValue("--framework", settings.frameworks);
        if (!arguments.strategies.empty()) {
            throw InputError("eval takes --strategy or --framework, not both");
        }
        printOutputs(evaluateScript(*program, settings).views, head);
        return kExitDone;
    }
    Executable executable(program, makeInputs(*program, options.memoryCapBytes), options);
    if (settings.logsPlacement) {
        printLog(placementLog(executable.placement()));
    }
    executable.call();
    printOutputs(executable.outputs(), head);
    return kExitDone;
}

} // namespace opscope::cli
