#pragma once

#include "kernels/codegen/kernel_writer.h"

namespace opscope::codegen {

using Term = std::function<std::string(const Index&)>;

/// One op without bodies, with its operands as the kernel holds them.
struct OpUse {
    const Node& node;
    std::vector<Element> inputs;
    const TensorType& output;
};

/// Whether the op would read an element of this operand more than once or out of order, so that it may not be deferred.
bool needsStoredOperand(const Node& node, std::size_t index, const ValueTable& values);

/// Writes what the op needs at this point, and gives its result, which may be deferred.
Element writeOp(KernelWriter& writer, const OpUse& use);

/// `update`, into the memory of its first operand.
void writeUpdateInPlace(KernelWriter& writer, const OpUse& use);

/// In reductions.cpp. `mean` is the result of the same reduction as a mean, which std needs.
Element writeReduction(KernelWriter& writer, const OpUse& use, OpCode op, const Element* mean = nullptr);
/// The sum of `term`, which writes no statements, over a shape.
std::string writeSum(KernelWriter& writer, DType dtype, const Shape& extent, const Term& term);
/// Gives each element of `result` its `value`, a reduction over `extent`. The threads of a block either share the
/// elements, or work on one after another together.
void storeReduced(KernelWriter& writer, const Element& result, const Shape& extent, const Term& value);
/// The functions that those call.
std::string reductionPrelude(const Dialect& dialect);

} // namespace opscope::codegen
