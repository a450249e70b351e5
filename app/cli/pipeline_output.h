#pragma once

#include "engine/store/session_reader.h"

#include <optional>
#include <string>
#include <vector>

namespace opscope::cli {

/// The tables of stages and functions. `choice` is the value of --pipeline: "all", or the ids of points. Without one
/// they are those of a typical point. Throws InputError.
std::string pipelineTables(const Session& session, const SessionReader& reader,
                           const std::optional<std::string>& choice);

/// The keys that a point has for its streams and functions.
JsonObject pipelineAsJson(const Point& point, const PipelineRecord& record);

} // namespace opscope::cli
