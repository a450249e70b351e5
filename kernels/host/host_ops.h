#pragma once

#include "kernels/host/host_kernel.h"
#include "kernels/ops/op_call.h"

/// The host kernels, which the op table refers to. Each function picks the loop for the call's dtypes and shapes and
/// reads no data. Kernels may run on several threads at once, assume only element alignment, accept empty tensors, and
/// throw KernelError for data that they cannot compute with.
namespace opscope::host {

/// The rows of pointwise.def, with broadcasting. The output may be the buffer of an operand of its own type and shape.
HostKernel preparePointwise(const OpCall& call);
/// As preparePointwise, for `where(test, a, b)`.
HostKernel prepareWhere(const OpCall& call);
HostKernel prepareCast(const OpCall& call);

/// One operand: the scalar to fill with.
HostKernel prepareFill(const OpCall& call);
HostKernel prepareUniform(const OpCall& call);
/// Counts up to the size of the output; it does not read its operand.
HostKernel prepareArange(const OpCall& call);
HostKernel prepareLen(const OpCall& call);

/// sum, mean, std, min and max.
HostKernel prepareReduce(const OpCall& call);
HostKernel prepareArgReduce(const OpCall& call);
HostKernel prepareCumSum(const OpCall& call);
HostKernel prepareSort(const OpCall& call);

HostKernel prepareMatMul(const OpCall& call);
/// x is [H, W, C] with any number of axes in front.
HostKernel prepareConv2d(const OpCall& call);

HostKernel prepareTranspose(const OpCall& call);
HostKernel prepareConcat(const OpCall& call);
/// Broadcasts the first operand, which has the output's rank, to the output's shape.
HostKernel prepareExpand(const OpCall& call);
HostKernel prepareGather(const OpCall& call);
/// x, start and stop; the bounds are scalars of either integer dtype, clamped as in Python.
HostKernel prepareSlice(const OpCall& call);
/// The output may be the buffer of x, where the two have one shape; nothing else is then copied.
HostKernel prepareUpdate(const OpCall& call);
HostKernel prepareMask(const OpCall& call);

/// These two only pass the time. They touch no buffer, as their result is their operand.
HostKernel prepareSpin(const OpCall& call);
HostKernel prepareSleep(const OpCall& call);

} // namespace opscope::host
