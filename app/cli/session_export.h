#pragma once

#include "engine/store/session_reader.h"

#include <span>
#include <string>

namespace opscope::cli {

/// One row for each point, with a column for each parameter and for each figure of `show --json`.
std::string exportedCsv(const Session& session, const SessionReader& reader, std::span<const Point> points);

/// What `show --json --ops` prints, with the workload's file and each point's raw samples.
std::string exportedJson(const Session& session, const SessionReader& reader, std::span<const Point> points);

} // namespace opscope::cli
