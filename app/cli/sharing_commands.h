#pragma once

#include "app/cli/command_builder.h"

namespace opscope::cli {

/// `export` and `import`.
void declareSharingCommands(const CommandBuilder& program);

} // namespace opscope::cli
