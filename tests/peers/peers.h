#pragma once

#include "engine/frameworks/script.h"
#include "engine/frameworks/script_host.h"

#include <optional>

namespace opscope {

/// The Python that has all five frameworks.
std::string peersPython();

/// Runs the script twice, and gives the outputs of the second call. Nothing if the way cannot express the program.
/// An error comes with the script.
std::optional<ScriptOutputs> outputsOfScript(const Program& program, const Way& way);

/// Expects the engine's outputs of each way that suits the workload. Gives how many could express it.
int expectEnginesOutputs(const Workload& workload, std::string_view choice);

} // namespace opscope
