#pragma once

#include "app/cli/command_builder.h"
#include "engine/frameworks/script_host.h"
#include "engine/measure/settings.h"

namespace opscope::cli {

void declareFrameworkCommands(const CommandBuilder& program);

/// For `eval --framework`. Throws Error.
ScriptOutputs evaluateScript(const Program& program, const RunSettings& settings);

} // namespace opscope::cli
