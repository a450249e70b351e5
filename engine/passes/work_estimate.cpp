#include "engine/passes/work_estimate.h"

#include "kernels/ops/op_table.h"

#include <algorithm>

namespace opscope {
namespace {

/// Stands in for a size or a number of steps that depends on data.
constexpr double kGuessedCount = 32;
/// A step of a loop cannot share vector lanes with other rows.
constexpr double kStepWork = 16;

double guessedSize(Dim dim) {
    return dim.isKnown() ? static_cast<double>(dim.size) : kGuessedCount;
}

double guessedElements(const Shape& shape) {
    double elements = 1;
    for (const Dim dim : shape) {
        elements *= guessedSize(dim);
    }
    return elements;
}

double workOf(const Node& node, const ValueTable& values) {
    double bodies = 0;
    for (const Block& body : node.bodies) {
        bodies += estimateWork(body, values) + kStepWork;
    }
    const OpDef& op = opDef(node.op);
    switch (op.kind) {
    case OpKind::Constant:
    case OpKind::View:
        return 0;
    case OpKind::Reduction:
    case OpKind::ArgReduction:
        return guessedElements(values.shape(node.inputs[0]));
    case OpKind::MatMul:
        return guessedElements(values.shape(node.outputs[0])) * guessedSize(*(values.shape(node.inputs[0]).end() - 1));
    case OpKind::Control:
        if (node.op == OpCode::Map || node.op == OpCode::Scan) {
            return bodies * guessedSize(values.shape(node.inputs.back())[0]);
        }
        return node.op == OpCode::While ? bodies * kGuessedCount : bodies;
    default:
        return guessedElements(values.shape(node.outputs[0])) * op.cost;
    }
}

} // namespace

double estimateWork(const Block& block, const ValueTable& values) {
    double work = 0;
    for (const Node& node : block.nodes) {
        work += workOf(node, values);
    }
    return std::max(work, 1.0);
}

} // namespace opscope
