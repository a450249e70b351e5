#pragma once

#include "kernels/ir/graph.h"

namespace opscope {

/// A guess at one run of a block, in float additions. It only decides whether to use threads, and is never shown.
double estimateWork(const Block& block, const ValueTable& values);

} // namespace opscope
