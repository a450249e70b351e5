#pragma once

#include "engine/store/session.h"

namespace opscope::cli {

/// What `show` prints of an imported trace: its figures, its longest kernels and the parts of its overhead.
std::string traceAsTables(const Session& trace, const std::vector<OpRecord>& ops, bool withAllOps);

} // namespace opscope::cli
