#pragma once

#include "engine/compare/comparison.h"
#include "engine/compare/history.h"

#include <span>

namespace opscope::cli {

/// One or more comparisons with the same old session. Each row names the new session that it is of.
JsonObject comparisonsAsJson(std::span<const Comparison> comparisons, const SessionReader& reader, bool withOps);

JsonObject historyAsJson(const Point& point, std::span<const HistoryEntry> history);

} // namespace opscope::cli
