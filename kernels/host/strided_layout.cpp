#include "kernels/host/strided_layout.h"

#include <algorithm>

namespace opscope::host {
namespace {

bool continues(const StridedAxis& outer, const StridedAxis& inner) {
    return std::ranges::equal(outer.strides, inner.strides, [&](std::int64_t outerStride, std::int64_t innerStride) {
        return outerStride == innerStride * inner.size;
    });
}

} // namespace

void StridedLayout::append(const StridedAxis& axis) {
    if (axis.size == 1) {
        return;
    }
    if (m_rank > 0 && continues(m_axes[m_rank - 1], axis)) {
        m_axes[m_rank - 1] = {m_axes[m_rank - 1].size * axis.size, axis.strides};
    } else {
        m_axes[m_rank++] = axis;
    }
}

StridedAxis StridedLayout::take(std::size_t position) {
    const StridedAxis taken = m_axes[position];
    for (std::size_t axis = position + 1; axis < m_rank; ++axis) {
        m_axes[axis - 1] = m_axes[axis];
    }
    --m_rank;
    return taken;
}

std::int64_t StridedLayout::count() const {
    std::int64_t total = 1;
    for (const StridedAxis& axis : axes()) {
        total *= axis.size;
    }
    return total;
}

StridedLayout broadcastLayout(const Shape& shape, int rank, std::span<const BlockGrid> operands) {
    StridedLayout layout;
    for (int axis = 0; axis < rank; ++axis) {
        StridedAxis strided{shape.size(axis)};
        for (std::size_t operand = 0; operand < operands.size(); ++operand) {
            const BlockGrid& grid = operands[operand];
            const int ownAxis = axis - (rank - grid.rank);
            if (ownAxis >= 0 && grid.shape->size(ownAxis) != 1) {
                strided.strides[operand] = grid.shape->count(ownAxis + 1, grid.rank) * grid.blockSize;
            }
        }
        layout.append(strided);
    }
    return layout;
}

} // namespace opscope::host
