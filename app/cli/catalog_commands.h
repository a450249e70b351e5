#pragma once

#include "app/cli/command_builder.h"

namespace opscope::cli {

/// `sessions`, and the commands that label, delete and restore them.
void declareCatalogCommands(const CommandBuilder& program);

} // namespace opscope::cli
