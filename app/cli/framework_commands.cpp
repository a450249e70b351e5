#include "app/cli/framework_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/machine_choice.h"
#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/check/lower.h"
#include "engine/frameworks/script.h"
#include "engine/workload/json_access.h"

#include <fmt/format.h>

namespace opscope::cli {
namespace {

constexpr double kNoLimitNs = 1e15;

std::vector<const Way*> allWaysOf(Framework framework) {
    std::vector<const Way*> ways;
    for (const Way& way : allWays()) {
        if (way.framework == framework) {
            ways.push_back(&way);
        }
    }
    return ways;
}

std::string versionOf(const PythonSurvey& python, Framework framework) {
    return python.versions.contains(framework) ? python.versions.at(framework) : "";
}

JsonObject frameworksAsJson(const PythonSurvey& python) {
    JsonList list;
    for (const FrameworkInfo& info : frameworks()) {
        JsonList ways;
        for (const Way* way : allWaysOf(info.framework)) {
            ways.emplace_back(JsonObject{{"name", std::string(way->name)}, {"summary", std::string(way->summary)}});
        }
        list.emplace_back(JsonObject{{"name", std::string(info.name)},
                                     {"version", orNull(versionOf(python, info.framework))},
                                     {"obstacle", orNull(python.obstacle(info.framework))},
                                     {"install", python.installCommand(info.framework)},
                                     {"ways", std::move(ways)}});
    }
    return {{"python", orNull(python.program)}, {"python_version", orNull(python.version)}, {"frameworks", list}};
}

std::string frameworksAsText(const PythonSurvey& python) {
    std::string text =
        python.obstacle().empty() ? fmt::format("Python {} at {}", python.version, python.program) : python.obstacle();
    text = onOneLine(text) + "\n";
    for (const FrameworkInfo& info : frameworks()) {
        const std::string obstacle = python.obstacle().empty() ? python.obstacle(info.framework) : "";
        Table table({{onOneLine(fmt::format("{} {}", info.title, versionOf(python, info.framework)))}, {"how"}});
        for (const Way* way : allWaysOf(info.framework)) {
            table.addRow({way->series(), std::string(way->summary)});
        }
        text += "\n" + table.text() + (obstacle.empty() ? "" : onOneLine(obstacle) + "\n");
    }
    return text;
}

int listFrameworks(const Arguments& arguments) {
    const PythonSurvey python = machineFrom(arguments)->surveyPython(arguments.python);
    if (arguments.printsJson) {
        printJsonLine(frameworksAsJson(python));
    } else {
        printText(frameworksAsText(python));
    }
    return kExitDone;
}

int emitScript(const Arguments& arguments) {
    if (arguments.frameworks.size() != 1 || arguments.devices.size() > 1) {
        throw InputError("emit takes one --framework, such as tensorflow or jax/jit_vmap, and one --device at most");
    }
    const std::string choice = checkFrameworkChoice(arguments.frameworks.front());
    const ScriptTarget target{arguments.devices.empty() ? "cpu" : arguments.devices.front()};
    const Workload workload = workloadFrom(arguments);
    printText(chooseScript(*lower(workload, workload.params), choice, target).text);
    return kExitDone;
}

} // namespace

void declareFrameworkCommands(const CommandBuilder& program) {
    program.command("frameworks", "List the Python frameworks, their ways, and which are installed", listFrameworks)
        .python()
        .host()
        .json();
    program.command("emit", "Print a workload as a stand-alone Python script", emitScript)
        .workload()
        .values("--framework", "NAME[/WAY]", &Arguments::frameworks,
                "tensorflow, jax, torch, numpy or pipefunc; `frameworks` lists their ways")
        .values("--device", "NAME", &Arguments::devices, "Where the script is to run: cpu (default) or cuda:N");
}

ScriptOutputs evaluateScript(const Program& program, const RunSettings& settings) {
    const ScriptTarget target{settings.devices.front(), settings.threads.front()};
    const ChosenScript script = chooseScript(program, settings.frameworks.front(), target);
    if (const std::string obstacle = settings.python.obstacle(script.way->framework); !obstacle.empty()) {
        throw Unavailable(obstacle);
    }
    ScriptHost host(
        {settings.python.program, std::string(infoOf(script.way->framework).name), target.device, target.threads});
    host.loadScript(script.text, settings.dataModes.front() == "host", kNoLimitNs);
    host.firstCallNs(kNoLimitNs);
    return host.outputs(program);
}

} // namespace opscope::cli
