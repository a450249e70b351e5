// matmul and conv2d.

#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/device/teams.h"
#include "kernels/host/convolution_extent.h"
#include "kernels/host/split_work.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::device {
namespace {

using host::divideRoundingUp;

/// A thread of a block finds a square of results with this side.
constexpr std::int64_t kThreadSide = 4;
/// A processor's work-item keeps these rows in vector registers.
constexpr std::int64_t kRegisterRows = 4;
constexpr std::int64_t kRegisterRowBytes = 64;
/// Most of a block's tile would be padding if the matrix had fewer rows or columns.
constexpr std::int64_t kFewestTiledSide = 16;
constexpr std::int64_t kVectorFilters = 8;

/// Only here may a product and a sum be fused.
std::string productDefinitions(DType dtype, const DeviceTraits& traits) {
    return typeAlias(dtype) +
           (traits.language == DeviceLanguage::Cuda
                ? "#define MULTIPLY_ADD(a, b, c) fma(a, b, c)\n"
                : "#pragma OPENCL FP_CONTRACT ON\n#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))\n");
}

// In the three forms of matmul, {} finds the offsets `at0` and `at1` of the two matrices of `batch`.

constexpr std::string_view kDotProducts = R"(    TEAM_SCRATCH(T, scratch);
    FOR_TASKS(task, tasks) {{
        const i64 line = columns == 1 ? task : task / columns, batch = line / rows;
{}        GLOBAL const T* row = a + at0 + (line - batch * rows) * depth;
        GLOBAL const T* column = b + at1 + task - line * columns;
        const i64 terms = CEILING(depth - MEMBER, TEAM_SIZE);
        T value;
        if (columns == 1) FOLD(value, terms, 0, DENSE_TERM, ADD)
        else FOLD(value, terms, 0, STRIDED_TERM, ADD)
        TEAM_REDUCE(value, ADD, BLOCK_ADD, scratch);
        if (MEMBER == 0) out[task] = value;
    }})";

constexpr std::string_view kDotTerms = R"(#define AT(k) (MEMBER + (k) * TEAM_SIZE)
#define DENSE_TERM(k) row[AT(k)] * column[AT(k)]
#define STRIDED_TERM(k) row[AT(k)] * column[AT(k) * columns]
)";

/// Tiles that would cross an edge move back inside, and store only what is theirs.
constexpr std::string_view kRegisterTiles =
    R"(    const i64 down = CEILING(rows, ROWS), across = CEILING(columns, LANES);
    FOR_EACH(task, tasks) {{
        const i64 batch = task / (down * across), top = task % down * ROWS, ownLeft = task / down % across * LANES;
        const i64 left = LESSER(ownLeft, columns - LANES);
{}        T totals[ROWS][LANES] = {{{{0}}}};
        for (i64 first = 0; first < depth; first += 256) {{
            Vector sums[ROWS] = {{0}};
            for (i64 k = first; k < LESSER(first + 256, depth); ++k) {{
                const Vector factors = LOAD(0, b + at1 + k * columns + left);
#pragma unroll
                for (i32 r = 0; r < ROWS; ++r)
                    sums[r] = MULTIPLY_ADD(a[at0 + LESSER(top + r, rows - 1) * depth + k], factors, sums[r]);
            }}
#pragma unroll
            for (i32 r = 0; r < ROWS; ++r) STORE(LOAD(0, totals[r]) + sums[r], 0, totals[r]);
        }}
        for (i64 r = 0; r < LESSER(ROWS, rows - top); ++r)
            for (i64 c = ownLeft - left; c < LANES; ++c) out[(batch * rows + top + r) * columns + left + c] = totals[r][c];
    }})";

/// A block of SIDE by SIDE threads finds a tile of results, from slices of a and b that it shares.
constexpr std::string_view kSharedTiles = R"(    SHARED T aSlice[SIDE][TILE + 1];
    SHARED T bSlice[SIDE][TILE];
    const i32 x = THREAD_ID % SIDE, y = THREAD_ID / SIDE;
    const i64 down = CEILING(rows, TILE), across = CEILING(columns, TILE);
    for (i64 task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {{
        const i64 batch = task / (down * across), top = task / across % down * TILE, left = task % across * TILE;
{}        T totals[EACH][EACH] = {{{{0}}}};
        for (i64 first = 0; first < depth; first += SIDE) {{
            for (i32 part = 0; part < TILE; part += SIDE) {{
                const i64 row = top + part + y, column = left + part + x;
                aSlice[x][part + y] = row < rows && first + x < depth ? a[at0 + row * depth + first + x] : 0;
                bSlice[y][part + x] = column < columns && first + y < depth ? b[at1 + (first + y) * columns + column] : 0;
            }}
            BARRIER();
            T sums[EACH][EACH] = {{{{0}}}};
            for (i32 k = 0; k < SIDE; ++k)
                FOR_OWN(r, c) sums[r][c] = MULTIPLY_ADD(aSlice[k][r * SIDE + y], bSlice[k][c * SIDE + x], sums[r][c]);
            FOR_OWN(r, c) totals[r][c] += sums[r][c];
            BARRIER();
        }}
        FOR_OWN(r, c) {{
            const i64 row = top + r * SIDE + y, column = left + c * SIDE + x;
            if (row < rows && column < columns) out[(batch * rows + row) * columns + column] = totals[r][c];
        }}
    }})";

/// The padding is multiplied too, as on the host, where a filter that is not finite shows at the edges.
constexpr std::string_view kConvolution = R"(    const i64 groups = filters / LANES;
    FOR_EACH(task, tasks) {
        const i64 pixel = task / groups, line = pixel / outWidth, image = line / outHeight;
        const i64 top = (line - image * outHeight) * stride - padTop, left = (pixel - line * outWidth) * stride - padLeft;
        GLOBAL const T* weights = w + (task - pixel * groups) * LANES;
        Vector sums = 0;
        for (i64 row = top; row < top + windowHeight; ++row) {
            for (i64 column = left; column < left + windowWidth; ++column) {
                const bool isInside = row >= 0 && row < height && column >= 0 && column < width;
                const i64 at = ((image * height + row) * width + column) * channels;
                for (i64 channel = 0; channel < channels; ++channel, weights += filters) {
                    const T value = isInside ? x[at + channel] : 0;
                    sums = MULTIPLY_ADD(value, LOAD(0, weights), sums);
                }
            }
        }
        STORE(sums, task, out);
    })";

class MatrixProducts {
public:
    MatrixProducts(ProgramBuilder& builder, const OpCall& call) : m_builder(builder), m_dtype(call.output.dtype) {
        const Shape& a = call.input(0).shape;
        const Shape& b = call.input(1).shape;
        m_rows = a.rank() > 1 ? a.size(a.rank() - 2) : 1;
        m_depth = a.size(a.rank() - 1);
        m_columns = b.rank() > 1 ? b.size(b.rank() - 1) : 1;
        const std::array grids{host::BlockGrid{&a, std::max(a.rank() - 2, 0), m_rows * m_depth},
                               host::BlockGrid{&b, std::max(b.rank() - 2, 0), m_depth * m_columns}};
        m_batches = host::broadcastLayout(call.output.shape, std::max(grids[0].rank, grids[1].rank), grids);
        // Matrices of a that follow each other and meet the same b are the rows of one taller matrix.
        if (!m_batches.axes().empty() && m_batches.axes().back().strides[1] == 0) {
            m_rows *= m_batches.takeInnermost().size;
        }
    }

    void add() const {
        const DeviceTraits& traits = m_builder.traits();
        if (usesVectorTypes(traits) && m_columns >= registerColumns()) {
            addRegisterTiles();
        } else if (!traits.runsOnCpu && std::min(m_rows, m_columns) >= kFewestTiledSide) {
            addSharedTiles();
        } else {
            addDotProducts();
        }
    }

private:
    std::int64_t registerColumns() const { return kRegisterRowBytes / elementBytes(m_dtype); }

    std::int64_t tileCount(std::int64_t rows, std::int64_t columns) const {
        return m_batches.count() * divideRoundingUp(m_rows, rows) * divideRoundingUp(m_columns, columns);
    }

    void addDotProducts() const {
        const Team team = Team::forLines(m_builder.traits(), m_depth, m_columns);
        const std::int64_t tasks = tileCount(1, 1);
        launch(team.name(), kDotProducts, team.grid(m_builder, tasks, m_depth), tasks, [&] {
            return fmt::format("{0}{1}{2}#define ADD sum_{3}\n#define BLOCK_ADD blockSum_{3}\n", team.definitions(),
                               foldDefinitions(m_builder.traits()), kDotTerms, typeName(m_dtype));
        });
    }

    void addRegisterTiles() const {
        const std::int64_t tasks = tileCount(kRegisterRows, registerColumns());
        launch("registers", kRegisterTiles, m_builder.gridForItems(tasks, m_depth * kRegisterRows * 2), tasks, [&] {
            return fmt::format("#define ROWS {}\n{}", kRegisterRows, vectorDefinitions(m_dtype, registerColumns()));
        });
    }

    void addSharedTiles() const {
        int side = 16;
        while (side * side > m_builder.traits().blockThreads) {
            side /= 2;
        }
        const std::int64_t tasks = tileCount(side * kThreadSide, side * kThreadSide);
        launch("tiles", kSharedTiles, m_builder.gridForBlocks(tasks, side * side), tasks, [&] {
            return fmt::format("#define SIDE {}\n#define EACH {}\n#define TILE (SIDE * EACH)\n"
                               "#define FOR_OWN(r, c) for (i32 r = 0; r < EACH; ++r) for (i32 c = 0; c < EACH; ++c)\n",
                               side, kThreadSide);
        });
    }

    template <class Writer>
    void launch(std::string_view form, std::string_view body, Grid grid, std::int64_t tasks,
                const Writer& writeDefinitions) const {
        const LayoutArguments batches(m_batches, 2);
        const auto write = [&] {
            return KernelText{productDefinitions(m_dtype, m_builder.traits()) + writeDefinitions(),
                              {"const T, a", "const T, b", "T, out"},
                              batches.names({"tasks", "rows", "depth", "columns"}),
                              fmt::format(fmt::runtime(body), batches.offsetsAt("batch"))};
        };
        m_builder.launch(
            m_builder.source(fmt::format("matmul_{}_{}{}", typeName(m_dtype), form, batches.rank()), write), grid,
            {0, 1, m_builder.output()}, batches.values({tasks, m_rows, m_depth, m_columns}));
    }

    ProgramBuilder& m_builder;
    DType m_dtype;
    std::int64_t m_rows = 0;
    std::int64_t m_depth = 0;
    std::int64_t m_columns = 0;
    host::StridedLayout m_batches;
};

} // namespace

void addMatMul(ProgramBuilder& builder, const OpCall& call) {
    if (call.input(0).shape.count() == 0) {
        addConstant(builder, call.output, 0);
    } else {
        MatrixProducts(builder, call).add();
    }
}

void addConv2d(ProgramBuilder& builder, const OpCall& call) {
    const Shape& w = call.input(1).shape;
    if (w.count() == 0) {
        addConstant(builder, call.output, 0);
        return;
    }
    const DType dtype = call.output.dtype;
    const host::ConvolutionExtent height(call, 3);
    const host::ConvolutionExtent width(call, 2);
    const std::int64_t group =
        usesVectorTypes(builder.traits()) && w.size(3) % kVectorFilters == 0 ? kVectorFilters : 1;
    const Source source = builder.source(fmt::format("conv2d_{}_by{}", typeName(dtype), group), [&] {
        return KernelText{productDefinitions(dtype, builder.traits()) + vectorDefinitions(dtype, group),
                          {"const T, x", "const T, w", "T, out"},
                          {"tasks", "channels", "filters", "stride", "height", "windowHeight", "outHeight", "padTop",
                           "width", "windowWidth", "outWidth", "padLeft"},
                          std::string(kConvolution)};
    });
    const std::int64_t tasks = call.output.shape.count() / group;
    builder.launch(source, builder.gridForItems(tasks, w.count(0, 3)), {0, 1, builder.output()},
                   {tasks, w.size(2), w.size(3), call.attributes.stride, height.input, height.window, height.output,
                    height.padding, width.input, width.window, width.output, width.padding});
}

} // namespace opscope::device
