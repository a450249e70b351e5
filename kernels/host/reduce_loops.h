#pragma once

#include "kernels/ops/op_code.h"
#include "kernels/tensor/dtype.h"

#include <cstdint>

namespace opscope::host {

/// The most columns that one call of ReduceLoops::columns takes.
inline constexpr std::int64_t kReduceTileColumns = 512;

/// The loops of one reduction and dtype. `length`, the number of elements behind each result, is at least 1.
/// They add pairwise, in a tree that the length alone decides, and give the halves of a large tree to two threads.
struct ReduceLoops {
    /// Reduces each of `rows` consecutive rows.
    void (*rows)(const void* input, void* output, std::int64_t rows, std::int64_t length);
    /// Reduces each of `columns` adjacent columns, whose elements are `stride` apart.
    void (*columns)(const void* input, void* output, std::int64_t columns, std::int64_t length, std::int64_t stride);
};

/// For sum, mean, std, min and max, in the processor's best instruction set.
ReduceLoops reduceLoops(OpCode op, DType dtype);

} // namespace opscope::host
