#pragma once

#include "engine/measure/round.h"

#include <string>
#include <string_view>

namespace opscope {

/// Each message is one line of JSON. Both ends are the same program, so the form is free to change.
std::string encodeWorkload(const Workload& workload);
std::string encodeRequest(const RoundRequest& request);
std::string encodeResult(const RoundResult& result);

/// All throw RunError for a line that is not such a message.
Workload decodeWorkload(std::string_view line);
RoundRequest decodeRequest(std::string_view line);
RoundResult decodeResult(std::string_view line);

} // namespace opscope
