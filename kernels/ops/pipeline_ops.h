#pragma once

#include "kernels/ops/op_table.h"

namespace opscope {

/// Adds the rows of mapspec, the file sources and the streams.
void addPipelineOps(std::vector<OpDef>& table);

} // namespace opscope
