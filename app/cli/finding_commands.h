#pragma once

#include "app/cli/command_builder.h"

namespace opscope::cli {

/// `explain` and `apply`.
void declareFindingCommands(const CommandBuilder& program);

} // namespace opscope::cli
