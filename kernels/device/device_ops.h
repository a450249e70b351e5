#pragma once

#include "kernels/device/device_program.h"
#include "kernels/ops/op_call.h"

/// The library kernels of accelerators: one text for CUDA and OpenCL, behind a short prelude for each.
namespace opscope::device {

/// Whether there is a kernel for the op. Those that have a host kernel all do, except spin and sleep.
bool hasKernel(OpCode op);

/// The operands and their meaning are those of the host kernel (kernels/host/host_ops.h), all in device memory, and the
/// same buffers may be shared. Two ops differ:
/// - slice has only x as a buffer, and `firstRow` says where the result starts along the axis;
/// - mask is planned with planTake, from a list of rows.
/// It is called for every op of every row under eager, so it builds each source only once.
DeviceProgram planOp(const OpCall& call, const DeviceTraits& traits, std::int64_t firstRow = 0);

/// Buffers: x, int64 rows, output. The output is x with only these rows along `call.attributes.axis`.
DeviceProgram planTake(const OpCall& call, const DeviceTraits& traits);

enum class RowIndexing : std::uint8_t { Gather, Scatter, Both };

/// As host::moveRows. Buffers: from, int64 fromRows, int64 toRows, to. Gather reads only fromRows and Scatter only
/// toRows; the other is then any buffer.
DeviceProgram planRowMoves(RowIndexing indexing, std::int64_t count, std::int64_t rowBytes, const DeviceTraits& traits);

} // namespace opscope::device
