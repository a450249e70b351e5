#pragma once

#include "kernels/host/strided_layout.h"
#include "kernels/ops/op_code.h"
#include "kernels/tensor/dtype.h"

#include <array>
#include <cstdint>

/// The innermost loops of the elementwise ops. Each function here gives those of the processor's best instruction set.
namespace opscope::host {

/// Computes `count` consecutive elements, at least one. The output may be an input, but may not overlap one in part.
using ElementLoop = void (*)(const void* const* inputs, void* output, std::int64_t count);

/// Bit k is set where operand k is one element that stands for all.
using RepeatedOperands = unsigned;

constexpr bool isRepeated(RepeatedOperands repeated, std::size_t operand) {
    return ((repeated >> operand) & 1U) != 0;
}

/// The loops of one op and dtype.
struct LoopSet {
    /// Indexed by RepeatedOperands. Only a copy has a loop with every operand repeated.
    std::array<ElementLoop, 1U << kMaxOperands> loops{};
    /// The rough time of one element, in additions.
    int cost = 1;
};

const LoopSet& pointwiseLoops(OpCode op, DType operands);
const LoopSet& whereLoops(DType dtype);
/// With equal dtypes, these copy.
const LoopSet& castLoops(DType from, DType to);

/// Writes each of `count` values `times` times in a row, and may write kStretchSlackBytes past the end.
using StretchLoop = void (*)(const void* values, void* output, std::int64_t count, std::int64_t times);
inline constexpr std::size_t kStretchSlackBytes = 64;
StretchLoop stretchLoop(DType dtype);

} // namespace opscope::host
