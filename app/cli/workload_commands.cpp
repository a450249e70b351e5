#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/framework_commands.h"
#include "app/cli/output.h"
#include "engine/check/inspect.h"
#include "engine/check/lower.h"
#include "engine/devices/device_list.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/findings/warnings.h"
#include "engine/measure/placement_log.h"
#include "engine/measure/session_plan.h"

#include <fmt/format.h>

#include <cmath>
#include <span>
#include <type_traits>

namespace opscope::cli {
namespace {

/// A float has the fewest digits that read back exactly in its own dtype, and never looks like an integer.
template <class Element>
std::string formatElement(Element value) {
    if constexpr (std::is_same_v<Element, std::uint8_t>) {
        return value != 0 ? "true" : "false";
    } else if constexpr (std::is_integral_v<Element>) {
        return std::to_string(value);
    } else {
        if (std::isnan(value)) {
            return R"("nan")";
        }
        const std::string text = fmt::to_string(value);
        if (std::isinf(value)) {
            return '"' + text + '"';
        }
        return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
    }
}

/// In pieces, since the text of a large tensor is several times its size.
template <class Element>
void printValues(std::span<const Element> values) {
    constexpr std::size_t kPieceBytes = 1U << 16U;
    std::string piece;
    for (std::size_t i = 0; i < values.size(); ++i) {
        piece += i == 0 ? "" : ", ";
        piece += formatElement(values[i]);
        if (piece.size() >= kPieceBytes) {
            printText(piece);
            piece.clear();
        }
    }
    printText(piece);
}

void printOutput(const OutputView& output, std::int64_t head) {
    std::vector<std::int64_t> sizes;
    for (const Dim& dim : output.type.shape) {
        sizes.push_back(dim.size);
    }
    printText(fmt::format(R"({{"dtype": "{}", "shape": [{}], )", dtypeName(output.type.dtype), fmt::join(sizes, ", ")));
    if (!output.rowLengths.empty()) {
        printText(fmt::format(R"("row_lengths": [{}], )", fmt::join(output.rowLengths, ", ")));
    }
    printText(R"("values": [)");
    visitDType(output.type.dtype, [&](auto zero) {
        printValues(std::span(static_cast<const decltype(zero)*>(output.data),
                              static_cast<std::size_t>(std::min(output.type.shape.count(), head))));
    });
    printText("]}");
}

void printOutputs(const std::vector<OutputView>& outputs, std::int64_t head) {
    printText(R"({"outputs": [)");
    for (std::size_t k = 0; k < outputs.size(); ++k) {
        printText(k == 0 ? "" : ", ");
        printOutput(outputs[k], head);
    }
    printText("]}\n");
}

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
