#pragma once

#include "kernels/host/host_kernel.h"
#include "kernels/tensor/shape.h"

namespace opscope::host {

/// Copies the first input, of type `from`, into an output of type `to`, with broadcasting.
HostKernel prepareCopy(const TensorType& from, const TensorType& to);

} // namespace opscope::host
