#pragma once

#include "app/cli/arguments.h"
#include "engine/store/session_reader.h"

namespace opscope::cli {

/// As `show` does.
void printSession(const Arguments& arguments, const SessionReader& reader, const Session& session);

} // namespace opscope::cli
