#include "kernels/device/device_ops.h"

#include "kernels/device/op_planners.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <stdexcept>

namespace opscope::device {
namespace {

void addOp(ProgramBuilder& builder, const OpCall& call, std::int64_t firstRow) {
    switch (call.op) {
    case OpCode::Fill:
    case OpCode::Expand:
        return addBroadcast(builder, call);
    case OpCode::Uniform:
        return addUniform(builder, call);
    case OpCode::Arange:
        return addArange(builder, call);
    case OpCode::Len:
        return addConstant(builder, call.output, call.input(0).shape.size(call.attributes.axis));
    case OpCode::Sum:
    case OpCode::Mean:
    case OpCode::Std:
    case OpCode::Min:
    case OpCode::Max:
    case OpCode::ArgMin:
    case OpCode::ArgMax:
        return addReduction(builder, call);
    case OpCode::CumSum:
        return addCumSum(builder, call);
    case OpCode::Sort:
        return addSort(builder, call);
    case OpCode::MatMul:
        return addMatMul(builder, call);
    case OpCode::Conv2d:
        return addConv2d(builder, call);
    case OpCode::Transpose:
        return addTranspose(builder, call);
    case OpCode::Concat:
        return addConcat(builder, call);
    case OpCode::Slice:
        return addSlice(builder, call, firstRow);
    case OpCode::Gather:
        return addGather(builder, call);
    case OpCode::Update:
        return addUpdate(builder, call);
    default:
        if (opDef(call.op).kind != OpKind::Pointwise) {
            throw std::logic_error(fmt::format("planOp has no kernel for {}", opDef(call.op).name));
        }
        return addPointwise(builder, call);
    }
}

} // namespace

bool hasKernel(OpCode op) {
    return opDef(op).prepareOnHost != nullptr && opDef(op).kind != OpKind::Delay;
}

DeviceProgram planOp(const OpCall& call, const DeviceTraits& traits, std::int64_t firstRow) {
    ProgramBuilder builder(traits, call.op == OpCode::Slice ? 1 : call.inputs.size());
    if (call.output.shape.count() > 0 || call.op == OpCode::Gather || call.op == OpCode::Update) {
        addOp(builder, call, firstRow);
    }
    return builder.finish();
}

} // namespace opscope::device
