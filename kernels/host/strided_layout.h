#pragma once

#include "kernels/tensor/shape.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace opscope::host {

inline constexpr std::size_t kMaxOperands = 3;
using Offsets = std::array<std::int64_t, kMaxOperands>;

struct StridedAxis {
    std::int64_t size = 1;
    /// How far each operand moves with a step along the axis: 0 where it is broadcast.
    Offsets strides{};
};

/// Maps positions in a row-major grid to offsets into up to three operands, over as few axes as can describe that.
class StridedLayout {
public:
    /// Adds an innermost axis. One of size 1 is dropped, and one that continues the last is merged with it.
    void append(const StridedAxis& axis);
    /// Removes an axis, for the caller to loop over.
    StridedAxis take(std::size_t position);
    /// Gives an axis of size 1 if none is left.
    StridedAxis takeInnermost() { return m_rank == 0 ? StridedAxis{} : take(m_rank - 1); }

    std::span<const StridedAxis> axes() const { return {m_axes.data(), m_rank}; }
    std::int64_t count() const;

    Offsets offsetsAt(std::int64_t position) const {
        Offsets offsets{};
        for (std::size_t axis = m_rank; axis-- > 0;) {
            // The outermost axis, which is often the only one, needs no division.
            std::int64_t index = position;
            if (axis > 0) {
                index = position % m_axes[axis].size;
                position /= m_axes[axis].size;
            }
            for (std::size_t operand = 0; operand < kMaxOperands; ++operand) {
                offsets[operand] += index * m_axes[axis].strides[operand];
            }
        }
        return offsets;
    }

private:
    std::size_t m_rank = 0;
    std::array<StridedAxis, kMaxRank> m_axes;
};

/// The first `rank` axes of a dense tensor, as a grid of blocks that are `blockSize` apart.
struct BlockGrid {
    const Shape* shape = nullptr;
    int rank = 0;
    std::int64_t blockSize = 0;
};

/// Broadcasts the operands' grids, aligned at their last axes, to the first `rank` axes of `shape`.
StridedLayout broadcastLayout(const Shape& shape, int rank, std::span<const BlockGrid> operands);

} // namespace opscope::host
