#pragma once

#include "engine/workload/workload.h"
#include "kernels/ops/op_table.h"

// Questions about the op of a drawn node. Each is false for an op that does not exist.

namespace opscope {

inline bool isOp(const DrawnNode& node, OpCode code) {
    const OpDef* op = findOp(node.op);
    return op != nullptr && op->code == code;
}

inline bool isOfKind(const DrawnNode& node, OpKind kind) {
    const OpDef* op = findOp(node.op);
    return op != nullptr && op->kind == kind;
}

/// Whether it reads the file that either its input or its `path` names.
inline bool isReader(const DrawnNode& node) {
    const OpDef* op = findOp(node.op);
    return op != nullptr && !op->inputs.empty() && op->inputs.front().takes == Takes::Path;
}

/// Whether its body's args end with the parts of a stream's element.
inline bool takesElements(const DrawnNode& node) {
    return node.bodies.size() == 1 && (isOfKind(node, OpKind::Stage) || isOfKind(node, OpKind::Sink));
}

/// Whether its body gives a stream.
inline bool flattensStreams(const DrawnNode& node) {
    return isOp(node, OpCode::DataFlatMap) || isOp(node, OpCode::DataInterleave);
}

/// How many args come before the element's parts.
inline std::size_t carriedCount(const DrawnNode& node) {
    return isOp(node, OpCode::DataReduce) && !node.inputs.empty() ? node.inputs.size() - 1 : 0;
}

} // namespace opscope
