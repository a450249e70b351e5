#pragma once

#include "engine/store/session_reader.h"

#include <span>
#include <string>

namespace opscope::cli {

/// What `run` and `show` print for people. With `withOps`, a table of each point's ops follows.
std::string sessionAsTables(const Session& session, const SessionReader& reader, bool withOps);

std::string sessionListAsTable(std::span<const SessionSummary> sessions);

} // namespace opscope::cli
