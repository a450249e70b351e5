#pragma once

#include "kernels/device/program_builder.h"
#include "kernels/ops/op_call.h"

/// Each of these adds the launches of one family of ops. The output is not empty, except in gather and update, which
/// check their indices all the same.
namespace opscope::device {

/// The rows of pointwise.def, where and cast.
void addPointwise(ProgramBuilder& builder, const OpCall& call);
/// fill and expand: the first operand, broadcast to the output.
void addBroadcast(ProgramBuilder& builder, const OpCall& call);

void addUniform(ProgramBuilder& builder, const OpCall& call);
void addArange(ProgramBuilder& builder, const OpCall& call);
/// Gives every element of the output these bits.
void addConstant(ProgramBuilder& builder, const TensorType& output, std::int64_t bits);
/// For shapes at which an op fails whatever the data.
void addCertainFault(ProgramBuilder& builder, std::string message);

/// sum, mean, std, min, max, argmin and argmax.
void addReduction(ProgramBuilder& builder, const OpCall& call);
void addCumSum(ProgramBuilder& builder, const OpCall& call);
void addSort(ProgramBuilder& builder, const OpCall& call);

void addMatMul(ProgramBuilder& builder, const OpCall& call);
void addConv2d(ProgramBuilder& builder, const OpCall& call);

/// Copies from an input to the output, which are the layout's two operands, starting at these elements of each.
void addStridedCopy(ProgramBuilder& builder, DType dtype, const host::StridedLayout& layout, int input,
                    std::int64_t inputStart = 0, std::int64_t outputStart = 0);
void addTranspose(ProgramBuilder& builder, const OpCall& call);
void addConcat(ProgramBuilder& builder, const OpCall& call);
void addSlice(ProgramBuilder& builder, const OpCall& call, std::int64_t firstRow);

void addGather(ProgramBuilder& builder, const OpCall& call);
void addUpdate(ProgramBuilder& builder, const OpCall& call);

} // namespace opscope::device
