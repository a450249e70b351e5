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
        addBroadcast(builder, call);
        break;
    case OpCode::Uniform:
        addUniform(builder, call);
        break;
    case OpCode::Arange:
        addArange(builder, call);
        break;
    case OpCode::Len:
        addConstant(builder, call.output, call.input(0).shape.size(call.attributes.axis));
        break;
    case OpCode::Sum:
    case OpCode::Mean:
    case OpCode::Std:
    case OpCode::Min:
    case OpCode::Max:
    case OpCode::ArgMin:
    case OpCode::ArgMax:
        addReduction(builder, call);
        break;
    case OpCode::CumSum:
        addCumSum(builder, call);
        break;
    case OpCode::Sort:
        addSort(builder, call);
        break;
    case OpCode::MatMul:
        addMatMul(builder, call);
        break;
    case OpCode::Conv2d:
        addConv2d(builder, call);
        break;
    case OpCode::Transpose:
        addTranspose(builder, call);
        break;
    case OpCode::Concat:
        addConcat(builder, call);
        break;
    case OpCode::Slice:
        addSlice(builder, call, firstRow);
        break;
    case OpCode::Gather:
        addGather(builder, call);
        break;
    case OpCode::Update:
        addUpdate(builder, call);
        break;
    default:
        if (opDef(call.op).kind != OpKind::Pointwise) {
            throw std::logic_error(fmt::format("planOp has no kernel for {}", opDef(call.op).name));
        }
        addPointwise(builder, call);
        break;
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
