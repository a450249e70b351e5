#include "kernels/device/device_ops.h"
#include "kernels/ops/op_table.h"
#include "tests/cuda/kernel_sources.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

namespace opscope::cuda {
namespace {

constexpr std::array kDTypes{DType::Float32, DType::Float64, DType::Int32, DType::Int64, DType::Bool};

class Collector {
public:
    KernelSources run() {
        for (const DType dtype : kDTypes) {
            addPointwise(dtype);
            addLines(dtype);
            addProducts(dtype);
            addMoves(dtype);
            addMakers(dtype);
        }
        keep(device::planRowMoves(device::RowIndexing::Both, 4, 16, m_traits));
        for (const OpDef& op : opTable()) {
            EXPECT_TRUE(!device::hasKernel(op.code) || m_planned.contains(op.code)) << op.name << " is left out";
        }
        return std::move(m_sources);
    }

private:
    void keep(const DeviceProgram& program) {
        for (const KernelLaunch& launch : program.launches) {
            m_sources.emplace(launch.source->text, launch.source->entryName);
        }
    }

    /// Does nothing if the op does not take these dtypes.
    void add(OpCode code, const std::vector<TensorType>& inputs, const OpAttributes& attributes = {},
             std::optional<TensorType> output = {}) {
        const OpDef& op = opDef(code);
        std::vector<const TensorType*> operands;
        for (const TensorType& input : inputs) {
            if (!op.inputs.empty() && !accepts(op.input(operands.size()).accepted, input.dtype)) {
                return;
            }
            operands.push_back(&input);
        }
        const TensorType result = output ? *output : inferType(op, attributes, operands);
        const OpCall call{code, attributes, operands, result};
        keep(code == OpCode::Mask ? device::planTake(call, m_traits) : device::planOp(call, m_traits));
        m_planned.insert(code);
    }

    void addPointwise(DType dtype) {
        for (const OpDef& op : opTable()) {
            if (op.kind != OpKind::Pointwise || op.code == OpCode::Cast || !op.isDrawable()) {
                continue;
            }
            for (const auto& [first, second] : m_broadcasts) {
                std::vector<TensorType> inputs(op.inputs.size(), {dtype, second});
                inputs[0] = {op.code == OpCode::Where ? DType::Bool : dtype, first};
                add(op.code, inputs);
            }
        }
        for (const DType result : kDTypes) {
            add(OpCode::Cast, {{dtype, {8}}}, {.dtype = result});
        }
        for (const auto& [first, second] : m_broadcasts) {
            add(OpCode::Expand, {{dtype, second}, {dtype, first}}, {}, TensorType{dtype, first});
        }
    }

    /// Lines for a thread, for a warp, for a block, and for several blocks.
    void addLines(DType dtype) {
        for (const Shape& shape :
             {Shape{4096, 4}, Shape{4096, 256}, Shape{4096, 1 << 16}, Shape{1, 1 << 26}, Shape{1, 1 << 16, 64}}) {
            for (const OpCode code : {OpCode::Sum, OpCode::Mean, OpCode::Std, OpCode::Min, OpCode::Max, OpCode::ArgMin,
                                      OpCode::ArgMax, OpCode::CumSum, OpCode::Sort}) {
                add(code, {{dtype, shape}}, {.axis = 1});
            }
        }
    }

    void addProducts(DType dtype) {
        for (const auto& [first, second] : m_broadcasts) {
            for (const auto& [side, depth] : {std::pair{1, 4}, {1, 256}, {1, 1 << 16}, {64, 64}}) {
                add(OpCode::MatMul, {{dtype, Shape(second).append(Shape{side, depth})},
                                     {dtype, Shape(first).append(Shape{depth, side})}});
            }
        }
        add(OpCode::Conv2d, {{dtype, {8, 8, 3}}, {dtype, {3, 3, 3, 8}}});
    }

    void addMoves(DType dtype) {
        for (const Shape& shape :
             {Shape{3, 2}, Shape{64, 64}, Shape{2, 2, 2, 2, 2, 2}, Shape{64, 2, 2, 2, 2, 2, 2, 64}}) {
            OpAttributes reversed;
            std::iota(reversed.axes.rend() - shape.rank(), reversed.axes.rend(), 0);
            add(OpCode::Transpose, {{dtype, shape}}, reversed);
        }
        const TensorType rows{dtype, {8, 4}};
        add(OpCode::Concat, {rows, rows});
        add(OpCode::Slice, {rows, {DType::Int64, {}}, {DType::Int64, {}}}, {}, TensorType{dtype, {2, 4}});
        add(OpCode::Mask, {rows, {DType::Bool, {8}}}, {}, TensorType{dtype, {2, 4}});
        for (const auto& [first, second] : m_broadcasts) {
            const TensorType table{dtype, Shape(first).append(Shape{8, 4})};
            const TensorType indices{DType::Int64, second};
            add(OpCode::Gather, {table, indices}, {.batchRank = first.rank()});
            add(OpCode::Update, {table, indices, {dtype, Shape(second).append(Shape{4})}}, {.batchRank = first.rank()});
        }
    }

    void addMakers(DType dtype) {
        const TensorType output{dtype, {8}};
        add(OpCode::Fill, {{dtype, {}}}, {}, output);
        add(OpCode::Len, {output});
        if (isFloat(dtype)) {
            add(OpCode::Uniform, {}, {}, output);
        }
        if (dtype != DType::Bool) {
            add(OpCode::Arange, {{DType::Int64, {}}}, {}, output);
        }
    }

    /// Equal shapes, a simple broadcast, and one whose axes cannot be merged.
    std::vector<std::pair<Shape, Shape>> m_broadcasts{
        {{8}, {8}}, {{8, 4}, {1, 4}}, {{2, 2, 2, 2, 2, 2}, {1, 2, 1, 2, 1, 2}}};
    DeviceTraits m_traits;
    KernelSources m_sources;
    std::set<OpCode> m_planned;
};

} // namespace

KernelSources sourcesOfLibrary() {
    return Collector().run();
}

} // namespace opscope::cuda
