#pragma once

#include "engine/store/session_reader.h"

namespace opscope::cli {

/// What `run --json` and `show --json` print. With `withOps`, each point also has its ops.
JsonObject sessionAsJson(const Session& session, const SessionReader& reader, bool withOps);

/// Its id comes first, under `idKey`.
JsonObject summaryAsJson(const SessionSummary& summary, const std::string& idKey);

} // namespace opscope::cli
