#pragma once

#include "kernels/codegen/kernel_writer.h"

namespace opscope::codegen {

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
/// The sum of `term` from 0 to `count - 1`. With `isPlain`, `term` writes no statements.
std::string writeSum(KernelWriter& writer, DType dtype, Dim count, bool isPlain,
                     const std::function<std::string(const std::string&)>& term);
/// The functions that those call.
std::string reductionPrelude(const Dialect& dialect);

} // namespace opscope::codegen
