#include "kernels/device/device_ops.h"
#include "kernels/host/row_moves.h"
#include "tests/device_kernels/device_harness.h"

#include <algorithm>

namespace opscope::test {
namespace {

using enum DType;

Array distinct(DType dtype, const Sizes& sizes) {
    return randomArray(dtype, sizes, -1'000'000, 1'000'000);
}

TEST_P(DeviceKernels, TransposeTakesEveryOrderOfAxes) {
    for (const DType dtype : dtypesFor(OpCode::Transpose, {Float32}, {Float32})) {
        for (const Sizes& sizes : std::vector<Sizes>{{3, 67, 33}, {1, 301, 250}, {2, 0, 3}, {1, 1, 1}}) {
            Comparison how{.attributes = {.axes = {0, 1, 2}}, .unaligned = 0};
            do {
                EXPECT_TRUE(agrees(OpCode::Transpose, {distinct(dtype, sizes)}, how));
            } while (std::next_permutation(how.attributes.axes.begin(), how.attributes.axes.begin() + 3));
        }
        EXPECT_TRUE(agrees(OpCode::Transpose, {distinct(dtype, {2, 3, 2, 3, 2, 3, 2, 3})},
                           {.attributes = {.axes = {7, 6, 5, 4, 3, 2, 1, 0}}}));
    }
}

TEST_P(DeviceKernels, ConcatSliceMaskAndExpandMoveRuns) {
    const OpAttributes middle{.axis = 1};
    for (const DType dtype : dtypesFor(OpCode::Concat, {Float32}, {Float32})) {
        const Array x = distinct(dtype, {3, 5, 7001});
        EXPECT_TRUE(agrees(OpCode::Concat, {x, distinct(dtype, {3, 0, 7001}), distinct(dtype, {3, 2, 7001}), x},
                           {.attributes = middle}));
        EXPECT_TRUE(agrees(OpCode::Concat, {distinct(dtype, {3}), distinct(dtype, {1})}));
        for (const std::int64_t kept : {0, 1, 3}) {
            EXPECT_TRUE(agrees(OpCode::Slice, {x, scalar(Int32, 2), scalar(Int32, 2 + kept)},
                               {.attributes = middle, .outputSizes = Sizes{3, kept, 7001}}));
        }
        EXPECT_TRUE(agrees(OpCode::Mask, {x, vectorOf(Bool, {1, 0, 0, 1, 1})},
                           {.attributes = middle, .outputSizes = Sizes{3, 3, 7001}}));
        EXPECT_TRUE(agrees(OpCode::Mask, {x, vectorOf(Bool, {0, 0, 0})}, {.outputSizes = Sizes{0, 5, 7001}}));
        EXPECT_TRUE(agrees(OpCode::Expand, {distinct(dtype, {1, 3, 5}), randomArray(Bool, {4, 1, 0})},
                           {.attributes = {.batchRank = 2}}));
    }
}

TEST_P(DeviceKernels, GatherChecksItsIndices) {
    for (const DType dtype : dtypesFor(OpCode::Gather, {Bool}, {Float32})) {
        for (const DType index : kIntegers) {
            const Array x = distinct(dtype, {9, 37});
            EXPECT_TRUE(agrees(OpCode::Gather, {x, randomArray(index, {50, 41}, -9, 8)}, {.unaligned = 1}));
            EXPECT_TRUE(agrees(OpCode::Gather, {x, randomArray(index, {0})}));
            EXPECT_TRUE(agrees(OpCode::Gather, {distinct(dtype, {4, 9, 3}), randomArray(index, {4, 5}, -9, 8)},
                               {.attributes = {.batchRank = 1}}));
            EXPECT_TRUE(agrees(OpCode::Gather, {distinct(dtype, {1, 4, 9}), randomArray(index, {3, 1}, -9, 8)},
                               {.attributes = {.batchRank = 2}}));
            for (const Real value : specialValues(index)) {
                for (const Sizes& sizes : std::vector<Sizes>{{2, 3}, {2, 0}, {0, 2}}) {
                    EXPECT_TRUE(agrees(OpCode::Gather, {distinct(dtype, sizes), vectorOf(index, {0, value})}));
                }
            }
        }
    }
}

TEST_P(DeviceKernels, UpdateWritesOneRowInPlaceOrInACopy) {
    for (const DType dtype : dtypesFor(OpCode::Update, {Float64}, {Float32})) {
        for (const DType index : kIntegers) {
            for (const std::optional<std::size_t> inPlace : {std::optional<std::size_t>(), {0}}) {
                for (const Sizes& value : std::vector<Sizes>{{3, 5}, {5}, {3, 1}, {}}) {
                    EXPECT_TRUE(agrees(OpCode::Update,
                                       {distinct(dtype, {7, 3, 5}), scalar(index, -2), distinct(dtype, value)},
                                       {.inPlace = inPlace}));
                }
                EXPECT_TRUE(
                    agrees(OpCode::Update,
                           {distinct(dtype, {99, 7, 5}), randomArray(index, {99}, -7, 6), distinct(dtype, {1, 5})},
                           {.attributes = {.batchRank = 1}, .inPlace = inPlace}));
            }
            EXPECT_TRUE(agrees(OpCode::Update,
                               {distinct(dtype, {1, 7, 5}), randomArray(index, {4}, -7, 6), distinct(dtype, {4})},
                               {.attributes = {.batchRank = 1}}));
            for (const Real value : specialValues(index)) {
                for (const Sizes& sizes : std::vector<Sizes>{{2, 3}, {2, 0}, {0, 2}}) {
                    EXPECT_TRUE(
                        agrees(OpCode::Update, {distinct(dtype, sizes), scalar(index, value), scalar(dtype, 1)}));
                }
            }
        }
    }
}

/// The bytes of `to` after the host has moved the rows.
Array movedOnHost(const Array& from, const Array& to, host::RowMove move) {
    const std::vector<std::uint8_t> source(from.values.begin(), from.values.end());
    std::vector<std::uint8_t> target(to.values.begin(), to.values.end());
    move.from = source.data();
    move.to = target.data();
    host::moveRows(move);
    return {to.dtype, to.sizes, {target.begin(), target.end()}};
}

TEST_P(DeviceKernels, RowsOfAnySizeAndAlignmentMove) {
    using enum device::RowIndexing;
    const std::vector<std::int64_t> fromRows{4, 0, 4};
    const std::vector<std::int64_t> toRows{1, 3, 0};
    for (const device::RowIndexing indexing : {Gather, Scatter, Both}) {
        for (const std::int64_t rowBytes : {1, 3, 12, 48, 40'001}) {
            const std::vector buffers{
                randomArray(Bool, {5, rowBytes}), vectorOf(Int64, {fromRows.begin(), fromRows.end()}),
                vectorOf(Int64, {toRows.begin(), toRows.end()}), randomArray(Bool, {4, rowBytes})};
            const Array expected = movedOnHost(buffers[0], buffers[3],
                                               {.fromRows = indexing == Scatter ? nullptr : fromRows.data(),
                                                .toRows = indexing == Gather ? nullptr : toRows.data(),
                                                .count = 3,
                                                .rowBytes = rowBytes});
            for (const std::size_t unaligned : {0U, 1U, 3U}) {
                const DeviceProgram program = device::planRowMoves(indexing, 3, rowBytes, traits());
                EXPECT_TRUE(matches(execute(program, buffers, {.unaligned = unaligned}).output, expected));
            }
        }
    }
    EXPECT_TRUE(device::planRowMoves(Both, 0, 4, traits()).launches.empty());
}

} // namespace
} // namespace opscope::test
