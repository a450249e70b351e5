// The kernels that move rows by a list of indices: gather, update, take and row moves.

#include "kernels/device/device_ops.h"
#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/host/buffers.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::device {
namespace {

constexpr std::int64_t kIndexCost = 2;

/// The layout's operands are `from`, the indices and, in an update, the output. Rows of no elements count as one long,
/// so that their indices are checked too.
constexpr std::string_view kFindRow = R"(i64 row = hasWideIndices ? ((GLOBAL const i64*)indices)[at1] : indices[at1];
            row += row < 0 ? rows : 0;
            const bool isInRange = row >= 0 && row < rows;
            if (!isInRange) RAISE(0);
            if (rowSize > 0) )";

struct IndexedMove {
    std::string_view name;
    std::size_t operands;
    std::string_view statement;
};

constexpr IndexedMove kGather{"gather", 2, "out[i] = isInRange ? from[at0 + row * rowSize] : 0;"};
constexpr IndexedMove kUpdate{"update", 3, "if (isInRange) out[at2 + row * rowSize] = from[at0];"};

/// The dtype of the rows is not known here, so their addresses decide how many bytes go at a time.
constexpr std::string_view kMoveUnits = R"(typedef struct ALIGNED(16) { u32 words[4]; } Wide;
#define MOVE(Unit) { \
    const i64 size = rowBytes / (i64)sizeof(Unit); \
    FOR_RUNS(start, run, count * size, size) { \
        const i64 move = start / size, first = start - move * size; \
        GLOBAL const Unit* source = (GLOBAL const Unit*)from + (gathers ? fromRows[move] : move) * size + first; \
        GLOBAL Unit* target = (GLOBAL Unit*)to + (scatters ? toRows[move] : move) * size + first; \
        for (i64 k = 0; k < run; ++k) target[k] = source[k]; \
    } \
}
)";

constexpr std::string_view kMoveRows = R"(    const u64 alignment = (u64)from | (u64)to | (u64)rowBytes;
    if (alignment % 16 == 0) MOVE(Wide)
    else if (alignment % 4 == 0) MOVE(u32)
    else MOVE(u8))";

/// The indices are buffer 1, and the axis that they index is the middle one of `split`.
void addIndexedMove(ProgramBuilder& builder, const IndexedMove& move, const host::StridedLayout& layout,
                    const host::AxisSplit& split, DType dtype, DType indexDType, int from) {
    const LayoutArguments arguments(layout, move.operands);
    const Source source =
        builder.source(fmt::format("{}_{}_{}", move.name, typeName(bitsOf(dtype)), arguments.rank()), [&] {
            return KernelText{typeAlias(bitsOf(dtype)),
                              {"const T, from", "const i32, indices", "T, out"},
                              arguments.names({"rows", "rowSize", "hasWideIndices"}),
                              arguments.forEach(fmt::format("{}{}", kFindRow, move.statement))};
        });
    // Empty tensors may have no address.
    builder.launch(source, builder.gridForItems(layout.count(), kIndexCost),
                   split.inner > 0 ? std::vector{from, 1, builder.output()} : std::vector{1, 1, 1},
                   arguments.values({split.length, split.inner, indexDType == DType::Int64 ? 1 : 0}));
}

/// Adds the fault of a bad index. Returns false if the data cannot change the outcome, so that no more is to be done.
bool addIndexCheck(ProgramBuilder& builder, std::int64_t indexCount, std::int64_t rows) {
    if (indexCount == 0) {
        return false;
    }
    std::string message = fmt::format("an index is out of range for an axis of size {}", rows);
    if (rows == 0) {
        addCertainFault(builder, std::move(message));
        return false;
    }
    builder.addFault(std::move(message));
    return true;
}

} // namespace

void addGather(ProgramBuilder& builder, const OpCall& call) {
    const int batchRank = call.attributes.batchRank;
    const host::AxisSplit split(call.input(0).shape, batchRank);
    const Shape& indices = call.input(1).shape;
    const std::int64_t count = indices.count(batchRank, indices.rank());
    if (!addIndexCheck(builder, call.output.shape.count(0, batchRank) * count, split.length)) {
        return;
    }
    const std::array grids{host::BlockGrid{&call.input(0).shape, batchRank, split.length * split.inner},
                           host::BlockGrid{&indices, batchRank, count}};
    host::StridedLayout layout = host::broadcastLayout(call.output.shape, batchRank, grids);
    layout.append({count, {0, 1}});
    layout.append({std::max<std::int64_t>(split.inner, 1), {1, 0}});
    addIndexedMove(builder, kGather, layout, split, call.output.dtype, call.input(1).dtype, 0);
}

void addUpdate(ProgramBuilder& builder, const OpCall& call) {
    const int batchRank = call.attributes.batchRank;
    const Shape& output = call.output.shape;
    const Shape& value = call.input(2).shape;
    const host::AxisSplit split(output, batchRank);
    if (!addIndexCheck(builder, split.outer, split.length)) {
        return;
    }
    const std::array grids{host::BlockGrid{&value, batchRank, value.count(batchRank, value.rank())},
                           host::BlockGrid{&call.input(1).shape, batchRank, 1},
                           host::BlockGrid{&output, batchRank, split.length * split.inner}};
    host::StridedLayout layout = host::broadcastLayout(output, batchRank, grids);
    if (split.inner > 0) {
        const std::array copied{host::BlockGrid{&call.input(0).shape, output.rank(), 1},
                                host::BlockGrid{&output, output.rank(), 1}};
        addStridedCopy(builder, call.output.dtype, host::broadcastLayout(output, output.rank(), copied), 0);
        const Shape row = output.from(batchRank + 1);
        const Shape rowValue = value.from(batchRank);
        const std::array written{host::BlockGrid{&rowValue, rowValue.rank(), 1}, host::BlockGrid{},
                                 host::BlockGrid{&row, row.rank(), 1}};
        const host::StridedLayout withinRow = host::broadcastLayout(row, row.rank(), written);
        for (const host::StridedAxis& axis : withinRow.axes()) {
            layout.append(axis);
        }
    }
    addIndexedMove(builder, kUpdate, layout, split, call.output.dtype, call.input(1).dtype, 2);
}

DeviceProgram planTake(const OpCall& call, const DeviceTraits& traits) {
    ProgramBuilder builder(traits, 2);
    if (call.output.shape.count() > 0) {
        const host::AxisSplit split(call.input(0).shape, call.attributes.axis);
        host::StridedLayout layout;
        layout.append({split.outer, {split.length * split.inner, 0}});
        layout.append({call.output.shape.size(call.attributes.axis), {0, 1}});
        layout.append({split.inner, {1, 0}});
        addIndexedMove(builder, kGather, layout, split, call.output.dtype, DType::Int64, 0);
    }
    return builder.finish();
}

DeviceProgram planRowMoves(RowIndexing indexing, std::int64_t count, std::int64_t rowBytes,
                           const DeviceTraits& traits) {
    ProgramBuilder builder(traits, 3);
    if (count > 0 && rowBytes > 0) {
        const Source source = builder.source("move_rows", [] {
            return KernelText{std::string(kMoveUnits),
                              {"const u8, from", "const i64, fromRows", "const i64, toRows", "u8, to"},
                              {"count", "rowBytes", "gathers", "scatters"},
                              std::string(kMoveRows)};
        });
        const bool gathers = indexing != RowIndexing::Scatter;
        const bool scatters = indexing != RowIndexing::Gather;
        const std::int64_t likelyUnit = rowBytes % 16 == 0 ? 16 : rowBytes % 4 == 0 ? 4 : 1;
        builder.launch(source, builder.gridForItems(count * rowBytes / likelyUnit, kIndexCost),
                       {0, gathers ? 1 : 2, scatters ? 2 : 1, builder.output()},
                       {count, rowBytes, gathers ? 1 : 0, scatters ? 1 : 0});
    }
    return builder.finish();
}

} // namespace opscope::device
