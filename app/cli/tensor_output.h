#pragma once

#include "engine/execute/executable.h"

namespace opscope::cli {

/// As `eval` does, with at most `head` values of each.
void printOutputs(const std::vector<OutputView>& outputs, std::int64_t head);

} // namespace opscope::cli
