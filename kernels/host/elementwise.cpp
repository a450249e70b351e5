// Broadcasting: cuts an elementwise op into runs of consecutive elements for the loops of element_loops.h.

#include "kernels/host/elementwise.h"

#include "kernels/host/buffers.h"
#include "kernels/host/element_loops.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/split_work.h"

#include <algorithm>
#include <cstring>

namespace opscope::host {
namespace {

/// Rows shorter than this do not repay a call each, if there are at least kFewestTiledRows of them.
constexpr std::int64_t kNarrowColumns = 64;
constexpr std::int64_t kFewestTiledRows = 8;
/// The tiles of all operands stay in the first-level cache.
constexpr std::int64_t kTileElements = 512;

using Pointers = std::array<const void*, kMaxOperands>;

/// Every operand has the output's elements, or just one.
class FlatKernel {
public:
    FlatKernel(const LoopSet& set, RepeatedOperands repeated, OperandTypes inputs, const TensorType& output)
        : m_loop(set.loops[repeated]), m_count(output.shape.count()), m_outputBytes(elementBytes(output.dtype)),
          m_cost(set.cost), m_arity(static_cast<unsigned>(inputs.size())) {
        for (std::size_t operand = 0; operand < m_arity; ++operand) {
            m_strides[operand] = isRepeated(repeated, operand) ? 0 : elementBytes(inputs[operand]->dtype);
        }
    }

    void operator()(const void* const* inputs, void* output) const {
        splitWork(m_count, m_cost, [&](std::int64_t begin, std::int64_t end) {
            Pointers starts{};
            for (std::size_t operand = 0; operand < m_arity; ++operand) {
                starts[operand] = as<std::byte>(inputs[operand]) + begin * m_strides[operand];
            }
            m_loop(starts.data(), as<std::byte>(output) + begin * m_outputBytes, end - begin);
        });
    }

private:
    ElementLoop m_loop;
    std::int64_t m_count;
    std::int64_t m_outputBytes;
    Offsets m_strides{};
    int m_cost;
    unsigned m_arity;
};

/// What the two kernels for real broadcasts share. Strides are in bytes.
struct Broadcast {
    Pointers startsAt(const void* const* inputs, std::int64_t position, const StridedAxis& axis,
                      std::int64_t index) const {
        const Offsets offsets = outer.offsetsAt(position);
        Pointers starts{};
        for (std::size_t operand = 0; operand < arity; ++operand) {
            starts[operand] = as<std::byte>(inputs[operand]) + offsets[operand] + index * axis.strides[operand];
        }
        return starts;
    }

    RepeatedOperands repeatedAlong(const StridedAxis& axis) const {
        RepeatedOperands repeated = 0;
        for (std::size_t operand = 0; operand < arity; ++operand) {
            repeated |= axis.strides[operand] == 0 ? 1U << operand : 0U;
        }
        return repeated;
    }

    StridedLayout outer;
    StridedAxis columns;
    std::size_t arity;
    std::int64_t outputBytes;
    int cost;
};

/// One call of the loop for each row.
class RowKernel {
public:
    RowKernel(const LoopSet& set, const Broadcast& plan)
        : m_plan(plan), m_loop(set.loops[plan.repeatedAlong(plan.columns)]), m_rowCount(plan.outer.count()) {}

    void operator()(const void* const* inputs, void* output) const {
        const auto runRow = [&](std::int64_t row, std::int64_t column, std::int64_t count, std::int64_t position) {
            const Pointers starts = m_plan.startsAt(inputs, row, m_plan.columns, column);
            m_loop(starts.data(), as<std::byte>(output) + position * m_plan.outputBytes, count);
        };
        splitGroups(m_rowCount, m_plan.columns.size, m_plan.cost, runRow);
    }

private:
    Broadcast m_plan;
    ElementLoop m_loop;
    std::int64_t m_rowCount;
};

/// For narrow rows: writes the broadcast operands out in small tiles, so that one call of the loop covers many rows.
class TileKernel {
public:
    TileKernel(const LoopSet& set, const Broadcast& plan, OperandTypes inputs)
        : m_plan(plan), m_rows(m_plan.outer.takeInnermost()), m_tileRows(kTileElements / plan.columns.size) {
        const RepeatedOperands alongRows = plan.repeatedAlong(m_rows);
        const RepeatedOperands alongColumns = plan.repeatedAlong(plan.columns);
        m_loop = set.loops[alongRows & alongColumns];
        m_sameRows = alongRows & ~alongColumns;
        for (std::size_t operand = 0; operand < plan.arity; ++operand) {
            if (isRepeated(alongColumns & ~alongRows, operand)) {
                m_stretch[operand] = stretchLoop(inputs[operand]->dtype);
            }
        }
    }

    void operator()(const void* const* inputs, void* output) const {
        const std::int64_t rowBytes = m_plan.columns.size * m_plan.outputBytes;
        const auto runPlane = [&](std::int64_t plane, std::int64_t row, std::int64_t count, std::int64_t position) {
            runRows(m_plan.startsAt(inputs, plane, m_rows, row), as<std::byte>(output) + position * rowBytes, count);
        };
        splitGroups(m_plan.outer.count(), m_rows.size, m_plan.cost * m_plan.columns.size, runPlane);
    }

private:
    struct alignas(64) Tile {
        std::array<std::byte, (kTileElements * sizeof(double)) + kStretchSlackBytes> bytes;
    };

    static void repeatRow(const void* row, std::int64_t rowBytes, std::int64_t times, std::byte* tile) {
        const auto total = static_cast<std::size_t>(rowBytes * times);
        auto filled = static_cast<std::size_t>(rowBytes);
        std::memcpy(tile, row, filled);
        for (; filled < total; filled *= 2) {
            std::memcpy(tile + filled, tile, std::min(filled, total - filled));
        }
    }

    void runRows(const Pointers& starts, std::byte* output, std::int64_t rowCount) const {
        const std::int64_t columns = m_plan.columns.size;
        std::array<Tile, kMaxOperands> tiles;
        for (std::int64_t row = 0; row < rowCount; row += m_tileRows) {
            const std::int64_t rows = std::min(m_tileRows, rowCount - row);
            Pointers operands{};
            for (std::size_t operand = 0; operand < m_plan.arity; ++operand) {
                const std::byte* source = as<std::byte>(starts[operand]) + row * m_rows.strides[operand];
                std::byte* tile = tiles[operand].bytes.data();
                const bool isStretched = m_stretch[operand] != nullptr;
                if (isStretched) {
                    m_stretch[operand](source, tile, rows, columns);
                } else if (isRepeated(m_sameRows, operand) && row == 0) {
                    repeatRow(source, columns * m_plan.columns.strides[operand], rows, tile);
                }
                operands[operand] = isStretched || isRepeated(m_sameRows, operand) ? tile : source;
            }
            m_loop(operands.data(), output + row * columns * m_plan.outputBytes, rows * columns);
        }
    }

    Broadcast m_plan;
    StridedAxis m_rows;
    std::int64_t m_tileRows;
    ElementLoop m_loop = nullptr;
    /// The operands that have one row for all.
    RepeatedOperands m_sameRows = 0;
    /// Set for the operands that have one element for each row.
    std::array<StretchLoop, kMaxOperands> m_stretch{};
};

HostKernel prepareBroadcast(const LoopSet& set, OperandTypes inputs, const TensorType& output) {
    std::array<BlockGrid, kMaxOperands> grids;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
        const TensorType& input = *inputs[operand];
        grids[operand] = {&input.shape, input.rank(), elementBytes(input.dtype)};
    }
    Broadcast plan{broadcastLayout(output.shape, output.rank(), {grids.data(), inputs.size()}),
                   {},
                   inputs.size(),
                   elementBytes(output.dtype),
                   set.cost};
    plan.columns = plan.outer.takeInnermost();
    // An operand that is neither whole nor single leaves at least two axes.
    if (plan.columns.size < kNarrowColumns && plan.outer.axes().back().size >= kFewestTiledRows) {
        return TileKernel(set, plan, inputs);
    }
    return RowKernel(set, plan);
}

HostKernel prepareElementwise(const LoopSet& set, OperandTypes inputs, const TensorType& output) {
    const std::int64_t count = output.shape.count();
    if (count == 0) {
        return doNothing();
    }
    RepeatedOperands repeated = 0;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
        const std::int64_t ownCount = inputs[operand]->shape.count();
        if (ownCount != count && ownCount != 1) {
            return prepareBroadcast(set, inputs, output);
        }
        repeated |= ownCount != count ? 1U << operand : 0U;
    }
    if (count * set.cost >= kThreadedWork) {
        return FlatKernel(set, repeated, inputs, output);
    }
    return [loop = set.loops[repeated], count](const void* const* in, void* out) { loop(in, out, count); };
}

} // namespace

HostKernel prepareCopy(const TensorType& from, const TensorType& to) {
    const std::array inputs{&from};
    return prepareElementwise(castLoops(from.dtype, to.dtype), inputs, to);
}

HostKernel preparePointwise(const OpCall& call) {
    return prepareElementwise(pointwiseLoops(call.op, call.input(0).dtype), call.inputs, call.output);
}

HostKernel prepareWhere(const OpCall& call) {
    return prepareElementwise(whereLoops(call.output.dtype), call.inputs, call.output);
}

HostKernel prepareCast(const OpCall& call) {
    return prepareCopy(call.input(0), call.output);
}

HostKernel prepareFill(const OpCall& call) {
    return prepareCopy(call.input(0), call.output);
}

HostKernel prepareExpand(const OpCall& call) {
    return prepareCopy(call.input(0), call.output);
}

} // namespace opscope::host
