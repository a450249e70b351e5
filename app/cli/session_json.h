#pragma once

#include "engine/store/session_reader.h"

#include <span>

namespace opscope::cli {

/// What `run --json` and `show --json` print. Given a reader, each point also has its ops.
JsonObject sessionAsJson(const Session& session, const SessionReader* opsReader);

JsonObject sessionListAsJson(std::span<const SessionSummary> sessions);

} // namespace opscope::cli
