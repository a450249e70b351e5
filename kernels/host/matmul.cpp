#include "kernels/host/buffers.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/matrix_product.h"
#include "kernels/host/split_work.h"
#include "kernels/host/strided_layout.h"

#include <algorithm>

namespace opscope::host {
namespace {

constexpr std::int64_t kTileColumns = 512;
constexpr std::int64_t kFewestTileMultiplications = std::int64_t{1} << 18;
constexpr std::int64_t kCallCost = 32;

/// Each tile packs b anew, so tiles are as tall as leaves several for the threads.
std::int64_t tileRowsFor(const ProductSize& size) {
    const std::int64_t forWork = kFewestTileMultiplications / (size.depth * std::min(size.columns, kTileColumns));
    const std::int64_t tilesDown = divideRoundingUp(8, divideRoundingUp(size.columns, kTileColumns));
    const std::int64_t forPacking = size.columns == 1 ? 1 : std::clamp<std::int64_t>(size.rows / tilesDown, 64, 512);
    return std::min(size.rows, std::max(forWork, forPacking));
}

/// A batch of products, each cut into tiles. The sizes alone decide the cut, so rounding does not depend on threads.
class TiledProducts {
public:
    TiledProducts(DType dtype, const ProductSize& size, const StridedLayout& batches)
        : m_size(size), m_batches(batches), m_elementBytes(elementBytes(dtype)),
          m_tile{tileRowsFor(size), size.depth, std::min(size.columns, kTileColumns), size.stride},
          m_multiply(chooseMatrixProduct(dtype, m_tile)), m_tilesAcross(divideRoundingUp(size.columns, kTileColumns)),
          m_tiles(divideRoundingUp(size.rows, m_tile.rows) * m_tilesAcross) {}

    void operator()(const void* const* inputs, void* output) const {
        splitWork(m_batches.count() * m_tiles, (m_tile.multiplications() / 2) + kCallCost,
                  [&](std::int64_t begin, std::int64_t end) {
                      for (std::int64_t task = begin; task < end; ++task) {
                          if (m_tiles == 1) {
                              multiplyTile(inputs, output, task, 0, 0);
                          } else {
                              const std::int64_t tile = task % m_tiles;
                              multiplyTile(inputs, output, task / m_tiles, tile / m_tilesAcross * m_tile.rows,
                                           tile % m_tilesAcross * m_tile.columns);
                          }
                      }
                  });
    }

private:
    void multiplyTile(const void* const* inputs, void* output, std::int64_t batch, std::int64_t row,
                      std::int64_t column) const {
        const Offsets offsets = m_batches.offsetsAt(batch);
        const ProductSize size{std::min(m_tile.rows, m_size.rows - row), m_size.depth,
                               std::min(m_tile.columns, m_size.columns - column), m_size.stride};
        m_multiply(as<std::byte>(inputs[0]) + (offsets[0] + row * m_size.depth) * m_elementBytes,
                   as<std::byte>(inputs[1]) + (offsets[1] + column) * m_elementBytes,
                   as<std::byte>(output) + ((batch * m_size.rows + row) * m_size.columns + column) * m_elementBytes,
                   size);
    }

    ProductSize m_size;
    StridedLayout m_batches;
    std::int64_t m_elementBytes;
    ProductSize m_tile;
    MatrixProduct m_multiply;
    std::int64_t m_tilesAcross;
    std::int64_t m_tiles;
};

StridedLayout batchLayout(const OpCall& call, const ProductSize& size) {
    const TensorType& a = call.input(0);
    const TensorType& b = call.input(1);
    const std::array grids{BlockGrid{&a.shape, std::max(a.rank() - 2, 0), size.rows * size.depth},
                           BlockGrid{&b.shape, std::max(b.rank() - 2, 0), size.depth * size.columns}};
    return broadcastLayout(call.output.shape, std::max(grids[0].rank, grids[1].rank), grids);
}

} // namespace

HostKernel prepareMatMul(const OpCall& call) {
    if (call.output.shape.count() == 0) {
        return doNothing();
    }
    const DType dtype = call.output.dtype;
    const Shape& a = call.input(0).shape;
    const Shape& b = call.input(1).shape;
    const std::int64_t columns = b.rank() > 1 ? b.size(b.rank() - 1) : 1;
    ProductSize size{a.rank() > 1 ? a.size(a.rank() - 2) : 1, a.size(a.rank() - 1), columns, columns};
    if (size.depth == 0) {
        return fillWithZeros(call.output);
    }
    if (a.rank() <= 2 && b.rank() <= 2 && size.multiplications() <= kFewestTileMultiplications) {
        return [multiply = chooseMatrixProduct(dtype, size), size](const void* const* inputs, void* output) {
            multiply(inputs[0], inputs[1], output, size);
        };
    }
    StridedLayout batches = batchLayout(call, size);
    // Matrices of a that follow each other and meet the same b are the rows of one taller matrix.
    if (!batches.axes().empty() && batches.axes().back().strides[1] == 0) {
        size.rows *= batches.takeInnermost().size;
    }
    return TiledProducts(dtype, size, batches);
}

} // namespace opscope::host
