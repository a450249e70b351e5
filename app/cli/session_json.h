#pragma once

#include "engine/store/session_reader.h"

#include <span>

namespace opscope::cli {

/// What `run --json` and `show --json` print. It has the points that are `shown`, with their ops if `withOps`.
JsonObject sessionAsJson(const Session& session, const SessionReader& reader, bool withOps,
                         std::span<const Point> shown);

/// Its id comes first, under `idKey`.
JsonObject summaryAsJson(const SessionSummary& summary, const std::string& idKey);

} // namespace opscope::cli
