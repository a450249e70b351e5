#pragma once

#include "kernels/ops/op_code.h"
#include "kernels/tensor/shape.h"

#include <array>
#include <cstdint>
#include <span>

namespace opscope {

/// The attributes of one op, as numbers. Axes count from the front and are in range.
struct OpAttributes {
    /// The axis worked along. sum, mean, std, min and max reduce the `axisCount` (0 or more) axes that start here.
    /// slice, mask and len work on this axis too; it is 0 until vectorizing shifts it.
    int axis = 0;
    int axisCount = 1;
    /// Leading axes that vectorizing added. In gather and update every operand has them, and they broadcast:
    /// gather takes x[B..., n, R...] and i[B..., I...] to [B..., I..., R...];
    /// update takes x[B..., n, R...], i[B...] and v[B..., V...], where V broadcasts to R from the right.
    /// expand broadcasts them in its first operand to those of its second.
    int batchRank = 0;
    bool keepDims = false;
    bool samePadding = false;
    DType dtype = DType::Float32;
    /// transpose: output axis k is input axis `axes[k]`.
    std::array<std::int8_t, kMaxRank> axes{};
    /// reshape: the position in `shape` of the size to work out, or -1.
    int inferredAxis = -1;
    Shape shape;
    std::int64_t stride = 1;
    std::uint64_t seed = 0;
    double microseconds = 0;
};

using OperandTypes = std::span<const TensorType* const>;

/// One op on operands whose types have been checked and whose sizes are all known.
struct OpCall {
    OpCode op;
    const OpAttributes& attributes;
    OperandTypes inputs;
    const TensorType& output;

    const TensorType& input(std::size_t index) const { return *inputs[index]; }
};

} // namespace opscope
