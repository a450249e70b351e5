// transpose, concat and slice.

#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/host/buffers.h"
#include "kernels/host/split_work.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::device {
namespace {

constexpr std::int64_t kTileSide = 32;
constexpr std::int64_t kFewestTiledSide = 8;

// Both forms of a tiled transpose take a tile whose rows follow each other in x and whose columns do so in the output.

constexpr std::string_view kFindTile = R"(
        const i64 down = CEILING(rows, SIDE), across = CEILING(columns, SIDE), plane = task / (down * across);
        const i64 top = task / across % down * SIDE, left = task % across * SIDE;
        const i32 height = (i32)LESSER(SIDE, rows - top), width = (i32)LESSER(SIDE, columns - left);
{}        GLOBAL const T* from = x + at0 + left * columnStride + top;
        GLOBAL T* to = out + at1 + top * rowStride + left;)";

constexpr std::string_view kCachedTiles = R"(    FOR_EACH(task, tasks) {{{}
        for (i32 row = 0; row < height; ++row)
            for (i32 column = 0; column < width; ++column) to[row * rowStride + column] = from[column * columnStride + row];
    }})";

/// The tile turns in shared memory, so that neighbouring threads both read and write neighbouring elements.
constexpr std::string_view kSharedTiles = R"(    SHARED T tile[SIDE][SIDE + 1];
    const i32 lane = THREAD_ID % SIDE;
    for (i64 task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {{{}
        for (i32 column = THREAD_ID / SIDE; column < width; column += BLOCK_SIZE / SIDE)
            if (lane < height) tile[column][lane] = from[column * columnStride + lane];
        BARRIER();
        for (i32 row = THREAD_ID / SIDE; row < height; row += BLOCK_SIZE / SIDE)
            if (lane < width) to[row * rowStride + lane] = tile[lane][row];
        BARRIER();
    }})";

void addTiledTranspose(ProgramBuilder& builder, DType dtype, const host::StridedLayout& planes,
                       const host::StridedAxis& rows, const host::StridedAxis& columns) {
    const DeviceTraits& traits = builder.traits();
    const LayoutArguments layout(planes, 2);
    const Source source = builder.source(fmt::format("transpose_{}_{}", typeName(bitsOf(dtype)), layout.rank()), [&] {
        return KernelText{fmt::format("{}#define SIDE {}\n", typeAlias(bitsOf(dtype)), kTileSide),
                          {"const T, x", "T, out"},
                          layout.names({"tasks", "rows", "rowStride", "columns", "columnStride"}),
                          fmt::format(fmt::runtime(traits.runsOnCpu ? kCachedTiles : kSharedTiles),
                                      fmt::format(kFindTile, layout.offsetsAt("plane")))};
    });
    const std::int64_t tasks =
        planes.count() * host::divideRoundingUp(rows.size, kTileSide) * host::divideRoundingUp(columns.size, kTileSide);
    builder.launch(source,
                   traits.runsOnCpu ? builder.gridForItems(tasks, kTileSide * kTileSide)
                                    : builder.gridForBlocks(tasks, traits.blockThreads),
                   {0, builder.output()},
                   layout.values({tasks, rows.size, rows.strides[1], columns.size, columns.strides[0]}));
}

/// `count` runs of `length` elements, whose starts lie these distances apart in the input and the output.
host::StridedLayout runsLayout(std::int64_t count, std::int64_t length, std::int64_t inputStride,
                               std::int64_t outputStride) {
    host::StridedLayout layout;
    layout.append({count, {inputStride, outputStride}});
    layout.append({length, {1, 1}});
    return layout;
}

} // namespace

void addStridedCopy(ProgramBuilder& builder, DType dtype, const host::StridedLayout& layout, int input,
                    std::int64_t inputStart, std::int64_t outputStart) {
    const LayoutArguments arguments(layout, 2);
    const Source source = builder.source(fmt::format("copy_{}_{}", typeName(bitsOf(dtype)), arguments.rank()), [&] {
        return KernelText{typeAlias(bitsOf(dtype)),
                          {"const T, x", "T, out"},
                          arguments.names({"inputStart", "outputStart"}),
                          // An update in place has nothing to copy.
                          "    if (x == out) return;\n" +
                              arguments.forEach("out[outputStart + at1] = x[inputStart + at0];")};
    });
    builder.launch(source, builder.gridForItems(layout.count()), {input, builder.output()},
                   arguments.values({inputStart, outputStart}));
}

void addTranspose(ProgramBuilder& builder, const OpCall& call) {
    const Shape& output = call.output.shape;
    host::StridedLayout layout;
    for (int axis = 0; axis < output.rank(); ++axis) {
        const Shape later = call.input(0).shape.from(call.attributes.axes[static_cast<std::size_t>(axis)] + 1);
        layout.append({output.size(axis), {later.count(), output.count(axis + 1, output.rank())}});
    }
    const auto axes = layout.axes();
    const auto dense = std::ranges::find(axes, 1, [](const host::StridedAxis& axis) { return axis.strides[0]; });
    if (axes.empty() || axes.back().strides[0] == 1 || std::min(dense->size, axes.back().size) < kFewestTiledSide) {
        addStridedCopy(builder, call.output.dtype, layout, 0);
        return;
    }
    host::StridedLayout planes = layout;
    const host::StridedAxis columns = planes.takeInnermost();
    const host::StridedAxis rows = planes.take(static_cast<std::size_t>(dense - axes.begin()));
    addTiledTranspose(builder, call.output.dtype, planes, rows, columns);
}

void addConcat(ProgramBuilder& builder, const OpCall& call) {
    const host::AxisSplit split(call.output.shape, call.attributes.axis);
    std::int64_t start = 0;
    for (std::size_t input = 0; input < call.inputs.size(); ++input) {
        const std::int64_t run = call.input(input).shape.size(call.attributes.axis) * split.inner;
        if (run > 0) {
            addStridedCopy(builder, call.output.dtype, runsLayout(split.outer, run, run, split.length * split.inner),
                           static_cast<int>(input), 0, start);
        }
        start += run;
    }
}

void addSlice(ProgramBuilder& builder, const OpCall& call, std::int64_t firstRow) {
    const host::AxisSplit split(call.input(0).shape, call.attributes.axis);
    const std::int64_t run = call.output.shape.size(call.attributes.axis) * split.inner;
    addStridedCopy(builder, call.output.dtype, runsLayout(split.outer, run, split.length * split.inner, run), 0,
                   firstRow * split.inner);
}

} // namespace opscope::device
