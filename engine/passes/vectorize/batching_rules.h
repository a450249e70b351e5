#pragma once

#include "engine/passes/vectorize/batch.h"

namespace opscope {

/// An op without bodies, for all slices at once. At least one of `inputs` is batched. Throws NotBatchable.
ValueId batchOp(BatchBuilder& batch, const Node& node, ValueIds inputs);

} // namespace opscope
