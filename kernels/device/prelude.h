#pragma once

#include "kernels/device/device_program.h"
#include "kernels/ops/op_code.h"
#include "kernels/tensor/dtype.h"

#include <string>
#include <string_view>

namespace opscope::device {

/// What goes before every kernel, so that the rest of its text is the same for CUDA and OpenCL C 1.2.
///
/// Types and values
///   f32 f64 i32 i64 u8 u32 u64   f64 only if the device has it
///   NAN, INFINITY                and the maths functions under their plain names, for both float types
///   integerPower(a, b)           wraps; an i64, to be narrowed for i32
///
/// Declarations
///   KERNEL name(BUFFER(const f32, x), BUFFER(f32, y), FAULT_PARAMETERS, i64 count) {
///       OPEN(const f32, x); OPEN(f32, y); OPEN_FAULTS;
///   HELPER                       in front of a function that kernels call
///   GLOBAL, LOCAL                in front of the type that a pointer to a buffer, or to a SHARED array, points to
///   SHARED                       in front of an array that the block shares, in the kernel's outermost scope
///   ALIGNED(bytes)               between `struct` and its brace
///
/// Faults
///   RAISE(index)                 the first fault stays. Needs `faultWord` (a GLOBAL i32*) and `faultBase` in scope
///
/// Threads
///   THREAD_ID, BLOCK_SIZE        within the block, as i32
///   BLOCK_ID, BLOCK_COUNT        as i64, like the next two
///   GRID_THREAD_ID, GRID_SIZE
///   BLOCK_THREADS                the constant DeviceTraits::blockThreads, which no block may exceed
///   BARRIER()                    for the whole block; orders both shared and global memory
///
/// Reductions, for T among f32, f64, i32, i64 and u8
///   sum_T(a, b), min_T(a, b), max_T(a, b)     sums wrap and NaN spreads
///   SHARED T scratch[BLOCK_SCRATCH];
///   blockSum_T(value, scratch), blockMin_T, blockMax_T
/// All threads of a block, whose size is a power of two from 32, have to make the call, and all get the result. The
/// scratch array may be passed to the next call at once.
std::string prelude(const DeviceTraits& traits);

/// "f32", "f64", "i32", "i64" or "u8".
std::string_view typeName(DType dtype);

/// The op table's formula over the variables a, b and c, for operands of this dtype. Neither language promises that
/// signed integers wrap, so what could overflow is done in unsigned ones.
std::string deviceFormula(OpCode op, DType operands);

/// The variable `name` in another dtype, by the rules of the cast op.
std::string castFormula(DType from, DType to, std::string_view name);

} // namespace opscope::device
