#pragma once

#include "engine/store/session_reader.h"

#include <string>

namespace opscope::cli {

/// What `run` and `show` print for people. With `withOps`, a table of each point's ops follows.
std::string sessionAsTables(const Session& session, const SessionReader& reader, bool withOps);

} // namespace opscope::cli
