#pragma once

#include "app/cli/command_builder.h"

namespace opscope::cli {

/// `lessons` and `lesson`.
void declareLessonCommands(const CommandBuilder& program);

} // namespace opscope::cli
