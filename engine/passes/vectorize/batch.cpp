#include "engine/passes/vectorize/batch.h"

#include "kernels/ops/op_table.h"

#include <algorithm>
#include <numeric>

namespace opscope {

Batch BatchBuilder::extended(Dim count, SiteId site) {
    Batch inner = m_batch;
    inner.shape.append(count);
    if (inner.shape.isKnown()) {
        inner.extent = atLevel(emptyTensor(inner.shape, site), inner.rank());
        return inner;
    }
    const ValueId outer = lift(m_batch.extent, inner.rank(), site);
    const ValueId own = emptyTensor(Shape().append(count), site);
    const ValueId shifted = helper(OpCode::InsertAxes, {own}, {.axis = 0, .axisCount = m_batch.rank()}, site, 0);
    inner.extent = helper(OpCode::Expand, {outer, shifted}, {.batchRank = inner.rank()}, site, inner.rank());
    return inner;
}

Batch BatchBuilder::overRows(ValueId tensor, std::int64_t parallel, SiteId site) {
    return {m_builder.shape(tensor).axes(0, 1), helper(OpCode::BatchShape, {tensor}, {.batchRank = 1}, site, 1),
            parallel};
}

ValueId BatchBuilder::emptyTensor(const Shape& leading, SiteId site) {
    return m_builder.constant({DType::Bool, Shape(leading).append(Dim{0})}, std::make_shared<const Constant>(), site);
}

int BatchBuilder::level(ValueId value) const {
    const auto found = m_levels.find(value);
    return found == m_levels.end() ? 0 : found->second;
}

ValueId BatchBuilder::atLevel(ValueId value, int level) {
    m_levels[value] = level;
    return value;
}

ValueId BatchBuilder::relevel(ValueId value, int level, SiteId site) {
    return helper(OpCode::InsertAxes, {value}, {.axisCount = 0}, site, level);
}

TensorType BatchBuilder::batched(const TensorType& slice) const {
    return {slice.dtype, Shape(m_batch.shape).append(slice.shape)};
}

ValueId BatchBuilder::op(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site, int level) {
    return atLevel(m_builder.op(code, std::move(inputs), attributes, site), level);
}

ValueId BatchBuilder::helper(OpCode code, ValueIds inputs, const OpAttributes& attributes, SiteId site, int level) {
    return op(code, std::move(inputs), attributes, m_sites.part(site, opDef(code).name), level);
}

ValueId BatchBuilder::align(ValueId value, int level, int sliceRank, SiteId site) {
    const int missing = level + sliceRank - m_builder.type(value).rank();
    if (missing == 0) {
        return value;
    }
    return helper(OpCode::InsertAxes, {value}, {.axis = this->level(value), .axisCount = missing}, site, level);
}

ValueId BatchBuilder::expand(ValueId value, SiteId site) {
    const int rank = m_batch.rank();
    const ValueId lifted = lift(value, rank, site);
    if (sameShape(m_builder.shape(lifted).axes(0, rank), m_batch.shape)) {
        return lifted;
    }
    return helper(OpCode::Expand, {lifted, m_batch.extent}, {.batchRank = rank}, site, rank);
}

ValueId BatchBuilder::flatten(ValueId value, SiteId site) {
    const ValueId expanded = expand(value, site);
    const int rank = m_batch.rank();
    return rank == 1 ? expanded : helper(OpCode::MergeBatch, {expanded}, {.axis = 0, .axisCount = rank}, site, 1);
}

ValueId BatchBuilder::unflatten(ValueId value, SiteId site) {
    const int rank = m_batch.rank();
    return rank == 1 ? atLevel(value, 1)
                     : helper(OpCode::SplitBatch, {value, m_batch.extent}, {.batchRank = rank}, site, rank);
}

ValueId BatchBuilder::moveAxis(ValueId value, int from, int to, SiteId site, int level) {
    if (from == to) {
        return value;
    }
    std::vector<std::int8_t> order(static_cast<std::size_t>(m_builder.type(value).rank()));
    std::iota(order.begin(), order.end(), std::int8_t{0});
    order.erase(order.begin() + from);
    order.insert(order.begin() + to, static_cast<std::int8_t>(from));
    OpAttributes attributes;
    std::ranges::copy(order, attributes.axes.begin());
    return helper(OpCode::Transpose, {value}, attributes, site, level);
}

} // namespace opscope
