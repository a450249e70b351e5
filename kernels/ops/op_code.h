#pragma once

#include <cstdint>

namespace opscope {

/// Indexes the op table.
enum class OpCode : std::uint8_t {
#define POINTWISE(Code, ...) Code,
#include "kernels/ops/pointwise.def"
#undef POINTWISE
    Where,
    Cast,
    Const,
    Fill,
    Uniform,
    Sum,
    Mean,
    Std,
    Min,
    Max,
    ArgMin,
    ArgMax,
    CumSum,
    Sort,
    MatMul,
    Conv2d,
    Reshape,
    Transpose,
    Concat,
    Gather,
    Slice,
    Update,
    Arange,
    Len,
    Mask,
    Spin,
    Sleep,
    Expr,
    Map,
    While,
    Scan,
    Cond,
    Call,
    HostCall,
    // The rest are made by the checker and the passes, and cannot be drawn.
    InsertAxes,
    MergeBatch,
    SplitBatch,
    Expand,
    BatchShape,
    Dense,
    Unstack,
    Stack,
    BatchedMap,
    BatchedWhile,
    BatchedCond,
    Fused,
    Copy,
};

} // namespace opscope
