#pragma once

#include "engine/workload/workload.h"

// The values that a `while`, a `scan` or a `data.reduce` hands from one step to the next.

namespace opscope {

bool carriesValues(const DrawnNode& node);
/// Their args.
std::vector<std::string> carriedNames(const DrawnNode& node);

/// It starts at 0.0, and the body passes it on as it is.
void addCarriedValue(Workload& workload, std::string_view path);
/// Its readers are unplugged, and those of later outputs follow their new numbers.
void removeCarriedValue(Workload& workload, std::string_view path, std::size_t index);

} // namespace opscope
