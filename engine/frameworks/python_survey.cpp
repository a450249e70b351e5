#include "engine/frameworks/python_survey.h"

#include "engine/errors.h"
#include "engine/frameworks/python_process.h"
#include "engine/platform/run_program.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace opscope {
namespace {

std::optional<std::filesystem::path> pythonAt(const std::string& place) {
    const std::optional<std::filesystem::path> program = findProgram(place);
    return program ? program : findProgram(place + "/bin/python");
}

std::optional<std::filesystem::path> activePython() {
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        if (const char* folder = std::getenv(variable); folder != nullptr && *folder != '\0' && pythonAt(folder)) {
            return pythonAt(folder);
        }
    }
    return findProgram("python3") ? findProgram("python3") : findProgram("python");
}

/// A version that starts with no number passes.
bool isBefore(std::string_view version, int major, int minor) {
    std::pair found{major, minor};
    const char* end = version.data() + version.size();
    const char* next = std::from_chars(version.data(), end, found.first).ptr;
    if (next != end && next != version.data()) {
        std::from_chars(next + 1, end, found.second);
    }
    return found < std::pair(major, minor);
}

std::string shellWord(const std::string& word) {
    if (std::ranges::all_of(word, [](char c) { return isNamePart(c) || c == '/' || c == '.' || c == '-'; })) {
        return word;
    }
    std::string text = "'";
    for (const char letter : word) {
        text += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
    }
    return text + "'";
}

PythonSurvey askPython(const std::filesystem::path& program) {
    constexpr double kLongestAnswerNs = 30e9;
    std::vector<std::string> names;
    for (const FrameworkInfo& info : frameworks()) {
        names.emplace_back(info.name);
    }
    const JsonObject answer = PythonProcess(program, "opscope_probe.py", names).receive(kLongestAnswerNs);
    PythonSurvey survey{program.string(), fieldOf<std::string>(answer, "python")};
    for (const FrameworkInfo& info : frameworks()) {
        if (const JsonValue* version = findKey(answer, info.name); version != nullptr && version->as<std::string>()) {
            survey.versions[info.framework] = *version->as<std::string>();
        }
    }
    return survey;
}

} // namespace

std::string PythonSurvey::obstacle() const {
    if (program.empty()) {
        return "no Python was found; install one, or name it with --python";
    }
    return isBefore(version, 3, 9) ? fmt::format("Python {} is too old; 3.9 or later is needed", version) : "";
}

std::string PythonSurvey::obstacle(Framework framework) const {
    if (!obstacle().empty()) {
        return obstacle();
    }
    if (!versions.contains(framework)) {
        return fmt::format("{} is not installed; `{}` installs it", infoOf(framework).title, installCommand(framework));
    }
    const bool computesInNumPy = framework == Framework::NumPy || framework == Framework::PipeFunc;
    if (const auto numpy = versions.find(Framework::NumPy);
        computesInNumPy && numpy != versions.end() && isBefore(numpy->second, 2, 0)) {
        return fmt::format("NumPy {} turns float32 scalars into float64; `{} --upgrade` installs NumPy 2",
                           numpy->second, installCommand(Framework::NumPy));
    }
    return "";
}

std::string PythonSurvey::installCommand(Framework framework) const {
    return fmt::format("{} -m pip install {}", program.empty() ? "python3" : shellWord(program),
                       infoOf(framework).package);
}

PythonSurvey surveyPython(const std::optional<std::string>& chosen) {
    const std::optional<std::filesystem::path> program = chosen ? pythonAt(*chosen) : activePython();
    if (chosen && !program) {
        throw InputError(fmt::format("--python: '{}' is neither a program nor the folder of an environment", *chosen));
    }
    try {
        // A link is not followed, as an environment is known by the place of its link.
        return program ? askPython(std::filesystem::absolute(*program)) : PythonSurvey();
    } catch (const RunError& error) {
        if (chosen) {
            throw InputError(fmt::format("--python: '{}' does not answer as Python 3 does: {}", *chosen, error.what()));
        }
        return {};
    }
}

} // namespace opscope
