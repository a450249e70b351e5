#pragma once

#include "engine/frameworks/ways.h"

#include <map>
#include <optional>

namespace opscope {

/// The user's Python, and the frameworks in it.
struct PythonSurvey {
    /// Empty if none was found.
    std::string program;
    std::string version;
    /// Of those that are installed.
    std::map<Framework, std::string> versions;

    /// Why it cannot run here, with the remedy; empty if it can.
    std::string obstacle(Framework framework) const;
    /// The same for Python itself.
    std::string obstacle() const;
    /// For a shell.
    std::string installCommand(Framework framework) const;
};

/// `chosen` is a program, its name on PATH, or the folder of an environment. Without it, this looks in the active
/// virtual or conda environment, and then on PATH. Nothing is imported. Throws InputError if `chosen` is no Python.
PythonSurvey surveyPython(const std::optional<std::string>& chosen);

} // namespace opscope
