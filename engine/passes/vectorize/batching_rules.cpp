#include "engine/passes/vectorize/batching_rules.h"

#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// One rule for each kind of op.
class Rule {
public:
    Rule(BatchBuilder& batch, const Node& node, ValueIds inputs)
        : m_batch(batch), m_node(node), m_inputs(std::move(inputs)), m_attributes(node.attributes) {
        for (const ValueId input : m_inputs) {
            m_level = std::max(m_level, batch.level(input));
        }
    }

    ValueId apply() {
        switch (opDef(m_node.op).kind) {
        case OpKind::Pointwise:
            return pointwise();
        case OpKind::Reduction:
        case OpKind::ArgReduction:
        case OpKind::AlongAxis:
            return withShiftedAxis();
        case OpKind::Length:
            return m_batch.atLevel(withShiftedAxis(), 0);
        case OpKind::Selection:
            requireSharedAfterFirst("gives each slice a result of its own length");
            return withShiftedAxis();
        case OpKind::Concat:
            return concat();
        case OpKind::View:
            // What has been vectorized is never ragged, so there is nothing to check.
            return m_node.op == OpCode::Dense ? m_inputs[0] : withBatchRank();
        case OpKind::Convolution:
            requireSharedAfterFirst("has no batching rule for weights that differ between slices");
            return withBatchRank();
        case OpKind::Transpose:
            return transpose();
        case OpKind::Gather:
            // Indices into a shared tensor need no rule: their axes lead the result.
            return m_batch.level(m_inputs[0]) == 0 ? emit() : indexing();
        case OpKind::Update:
            return indexing();
        case OpKind::MatMul:
            return matmul();
        case OpKind::Range:
            refuse("gives each slice a result of its own length");
        default:
            refuse("has no batching rule");
        }
    }

private:
    [[noreturn]] void refuse(std::string_view why) const {
        throw NotBatchable(m_node.site, fmt::format("{} {}", opDef(m_node.op).name, why));
    }

    void requireSharedAfterFirst(std::string_view why) const {
        if (std::any_of(m_inputs.begin() + 1, m_inputs.end(), [&](ValueId v) { return m_batch.level(v) > 0; })) {
            refuse(why);
        }
    }

    ValueId emit() { return m_batch.op(m_node.op, m_inputs, m_attributes, m_node.site, m_level); }

    ValueId withShiftedAxis() {
        m_attributes.axis += m_level;
        return emit();
    }

    ValueId withBatchRank() {
        m_attributes.batchRank = m_level;
        return emit();
    }

    /// Shared operands are left alone, as broadcasting lines them up from the right.
    void alignRanks() {
        int rank = 0;
        for (const ValueId input : m_inputs) {
            rank = std::max(rank, m_batch.sliceRank(input));
        }
        for (ValueId& input : m_inputs) {
            input = m_batch.level(input) > 0 ? m_batch.align(input, m_level, rank, m_node.site) : input;
        }
    }

    ValueId pointwise() {
        alignRanks();
        return emit();
    }

    ValueId concat() {
        for (ValueId& input : m_inputs) {
            input = m_batch.expand(input, m_node.site);
        }
        m_level = m_batch.batch().rank();
        return withShiftedAxis();
    }

    ValueId transpose() {
        auto* const sliceAxes = m_attributes.axes.begin() + m_level;
        std::iota(m_attributes.axes.begin(), sliceAxes, std::int8_t{0});
        std::transform(m_node.attributes.axes.begin(), m_node.attributes.axes.begin() + m_batch.sliceRank(m_inputs[0]),
                       sliceAxes, [&](std::int8_t axis) { return static_cast<std::int8_t>(axis + m_level); });
        return emit();
    }

    ValueId indexing() {
        for (ValueId& input : m_inputs) {
            input = m_batch.lift(input, m_level, m_node.site);
        }
        return withBatchRank();
    }

    ValueId matmul() {
        ValueId& a = m_inputs[0];
        ValueId& b = m_inputs[1];
        const int rankA = m_batch.sliceRank(a);
        const int rankB = m_batch.sliceRank(b);
        // In these two, the slices become the rows of one large product.
        if (m_batch.level(b) == 0 && rankB <= 2) {
            return emit();
        }
        if (m_batch.level(a) == 0 && rankA <= 2 && rankB == 1) {
            m_inputs = {b, m_batch.moveAxis(a, 0, rankA - 1, m_node.site, 0)};
            return emit();
        }
        const auto insertAxis = [&](ValueId vector, int axisOfSlice) {
            const int level = m_batch.level(vector);
            return m_batch.helper(OpCode::InsertAxes, {vector}, {.axis = level + axisOfSlice}, m_node.site, level);
        };
        a = rankA == 1 ? insertAxis(a, 0) : a;
        b = rankB == 1 ? insertAxis(b, 1) : b;
        alignRanks();
        ValueId product = emit();
        // An axis of size 1 is dropped by merging it into the axis before it.
        const int rowAxis = m_level + m_batch.sliceRank(product) - 2;
        const auto dropAxis = [&](int axis) {
            product =
                m_batch.helper(OpCode::MergeBatch, {product}, {.axis = axis - 1, .axisCount = 2}, m_node.site, m_level);
        };
        if (rankB == 1) {
            dropAxis(rowAxis + 1);
        }
        if (rankA == 1) {
            dropAxis(rowAxis);
        }
        return product;
    }

    BatchBuilder& m_batch;
    const Node& m_node;
    ValueIds m_inputs;
    OpAttributes m_attributes;
    int m_level = 0;
};

} // namespace

ValueId batchOp(BatchBuilder& batch, const Node& node, ValueIds inputs) {
    return Rule(batch, node, std::move(inputs)).apply();
}

} // namespace opscope
