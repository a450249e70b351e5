#pragma once

#include "engine/workload/json_value.h"

#include <string>
#include <utility>
#include <vector>

namespace opscope {

/// A label and its text.
using SessionFact = std::pair<std::string, std::string>;

/// A session's settings or its machine, for people: "memory_bytes" becomes "memory", with a unit. Keys that a later
/// Opscope or a trace adds are listed like the rest.
std::vector<SessionFact> sessionFacts(const JsonObject& fields);

} // namespace opscope
