// A merge sort: short tiles are sorted by counting, and then merged in passes. No thread waits for another.

#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/host/buffers.h"
#include "kernels/host/split_work.h"

#include <fmt/core.h>

#include <bit>

namespace opscope::device {
namespace {

constexpr std::int64_t kMergeCost = 8;

struct SortSizes {
    /// Both are powers of two.
    std::int64_t tile;
    /// The most results of a merge that one thread finds.
    std::int64_t chunk;
};

constexpr SortSizes kProcessorSizes{32, 4096};
constexpr SortSizes kGpuSizes{128, 8};

/// Floats are sorted by their bits, in which negative ones run backwards. As on the host, -0 comes before 0.
constexpr std::string_view kFloatKey = R"(HELPER T keyOf(T bits) {
    const T magnitude = bits & (T)(sizeof(T) == 4 ? 0x7fffffff : 0x7fffffffffffffff);
    const T infinity = (T)(sizeof(T) == 4 ? 0x7f800000 : 0x7ff0000000000000);
    return bits >= 0 || magnitude > infinity ? magnitude : ~magnitude;
}
)";
constexpr std::string_view kIntegerKey = "HELPER T keyOf(T value) { return value; }\n";

/// An element's place in its tile is the number of those that come before it.
constexpr std::string_view kSortTiles = R"(    FOR_EACH(i, count) {
        const i64 row = inner == 1 ? i : i / inner, position = row % length;
        const i32 own = (i32)(position & (tile - 1)), size = (i32)LESSER(tile, length - position + own);
        const i64 start = i - own * inner;
        const T key = keyOf(x[i]);
        i32 place = 0;
        for (i32 k = 0; k < size; ++k) {
            const T other = keyOf(x[start + k * inner]);
            place += (other < key) | ((other == key) & (k < own));
        }
        out[start + place * inner] = x[i];
    })";

/// A search finds how many of the results before its chunk come from each of the two runs, and the thread goes on from
/// there.
constexpr std::string_view kMerge = R"(    FOR_EACH(task, tasks) {
        const i64 row = task / inner, plane = row / chunks, first = (row - plane * chunks) * chunk;
        const i64 pair = first & ~(2 * run - 1), start = (plane * length + pair) * inner + task - row * inner;
        const i64 leftSize = LESSER(run, length - pair), size = LESSER(2 * run, length - pair);
        const i64 begin = first - pair, end = LESSER(begin + chunk, size);
        GLOBAL const T* from = x + start;
        i64 left = begin - LESSER(begin, size - leftSize);
        for (i64 most = LESSER(begin, leftSize); left < most;) {
            const i64 middle = (left + most) / 2;
            if (keyOf(from[middle * inner]) <= keyOf(from[(leftSize + begin - 1 - middle) * inner])) left = middle + 1;
            else most = middle;
        }
        i64 right = leftSize + begin - left, k = begin;
        for (; k < end && left < leftSize && right < size; ++k) {
            const T a = from[left * inner], b = from[right * inner];
            const i32 takesLeft = keyOf(a) <= keyOf(b);
            out[start + k * inner] = takesLeft ? a : b;
            left += takesLeft;
            right += 1 - takesLeft;
        }
        for (i64 rest = left < leftSize ? left : right; k < end; ++k, ++rest) out[start + k * inner] = from[rest * inner];
    })";

KernelText writeKernel(DType dtype, std::vector<std::string> numbers, std::string_view body) {
    return {typeAlias(bitsOf(dtype)).append(isFloat(dtype) ? kFloatKey : kIntegerKey),
            {"const T, x", "T, out"},
            std::move(numbers),
            std::string(body)};
}

} // namespace

void addSort(ProgramBuilder& builder, const OpCall& call) {
    const DType dtype = call.output.dtype;
    const host::AxisSplit split(call.output.shape, call.attributes.axis);
    const SortSizes sizes = builder.traits().runsOnCpu ? kProcessorSizes : kGpuSizes;
    const auto passes = std::bit_width(static_cast<std::uint64_t>((split.length - 1) / sizes.tile));
    // The passes go back and forth between two buffers, and the last has to write the output.
    int sorted = builder.output();
    int spare = passes > 0 ? builder.addScratch(call.output.bytes()) : sorted;
    if (passes % 2 != 0) {
        std::swap(sorted, spare);
    }
    const std::int64_t count = call.output.shape.count();
    builder.launch(builder.source(fmt::format("sort_tiles_{}", typeName(dtype)),
                                  [&] { return writeKernel(dtype, {"count", "length", "inner", "tile"}, kSortTiles); }),
                   builder.gridForItems(count, sizes.tile), {0, sorted},
                   {count, split.length, split.inner, sizes.tile});
    for (std::int64_t run = sizes.tile; run < split.length; run *= 2) {
        const Source merge = builder.source(fmt::format("sort_merge_{}", typeName(dtype)), [&] {
            return writeKernel(dtype, {"tasks", "length", "inner", "run", "chunk", "chunks"}, kMerge);
        });
        const std::int64_t chunk = std::min(sizes.chunk, 2 * run);
        const std::int64_t chunks = host::divideRoundingUp(split.length, chunk);
        const std::int64_t tasks = split.lineCount() * chunks;
        builder.launch(merge, builder.gridForItems(tasks, chunk * kMergeCost), {sorted, spare},
                       {tasks, split.length, split.inner, run, chunk, chunks});
        std::swap(sorted, spare);
    }
}

} // namespace opscope::device
