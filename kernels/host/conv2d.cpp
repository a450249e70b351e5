#include "kernels/host/buffers.h"
#include "kernels/host/convolution_extent.h"
#include "kernels/host/host_ops.h"
#include "kernels/host/matrix_product.h"
#include "kernels/host/split_work.h"

#include <algorithm>
#include <cstring>
#include <memory>

namespace opscope::host {
namespace {

/// A block of patches stays in the second-level cache until it is multiplied.
constexpr std::int64_t kBlockBytes = std::int64_t{128} * 1024;
constexpr std::int64_t kFewestBlockPixels = 64;

/// Copies the patch under each output pixel into a row of a matrix, a block at a time, and multiplies by the filters.
class Convolution {
public:
    explicit Convolution(const OpCall& call)
        : m_height(call, 3), m_width(call, 2), m_elementBytes(elementBytes(call.output.dtype)),
          m_pixelBytes(call.input(1).shape.size(2) * m_elementBytes),
          m_pixels(call.output.shape.count(0, call.output.rank() - 1)), m_block(blockSize(call, m_pixels)),
          m_multiply(chooseMatrixProduct(call.output.dtype, m_block)) {}

    void operator()(const void* const* inputs, void* output) const {
        const std::int64_t blockWork = (m_block.multiplications() / 2) + (m_block.rows * m_block.depth);
        splitWork(divideRoundingUp(m_pixels, m_block.rows), blockWork, [&](std::int64_t begin, std::int64_t end) {
            // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would clear it
            const auto patches = std::make_unique_for_overwrite<std::byte[]>(
                static_cast<std::size_t>(m_block.rows * m_block.depth * m_elementBytes));
            for (std::int64_t block = begin; block < end; ++block) {
                const std::int64_t first = block * m_block.rows;
                ProductSize size = m_block;
                size.rows = std::min(m_block.rows, m_pixels - first);
                copyPatches(as<std::byte>(inputs[0]), first, size.rows, patches.get());
                m_multiply(patches.get(), inputs[1], as<std::byte>(output) + first * size.columns * m_elementBytes,
                           size);
            }
        });
    }

private:
    static ProductSize blockSize(const OpCall& call, std::int64_t pixels) {
        const std::int64_t depth = call.input(1).shape.count(0, 3);
        const std::int64_t filters = call.input(1).shape.size(3);
        const std::int64_t fitting = kBlockBytes / (depth * elementBytes(call.output.dtype));
        return {std::min(pixels, std::max(fitting, kFewestBlockPixels)), depth, filters, filters};
    }

    void copyPatches(const std::byte* images, std::int64_t first, std::int64_t count, std::byte* patch) const {
        const std::int64_t imageBytes = m_height.input * m_width.input * m_pixelBytes;
        std::int64_t column = first % m_width.output;
        std::int64_t row = first / m_width.output % m_height.output;
        const std::byte* image = images + first / m_width.output / m_height.output * imageBytes;
        for (std::int64_t pixel = 0; pixel < count; ++pixel, patch += m_block.depth * m_elementBytes) {
            copyPatch(image, m_height.windowStart(row), m_width.windowStart(column), patch);
            if (++column == m_width.output) {
                column = 0;
                if (++row == m_height.output) {
                    row = 0;
                    image += imageBytes;
                }
            }
        }
    }

    void copyPatch(const std::byte* image, std::int64_t top, std::int64_t left, std::byte* patch) const {
        const std::int64_t firstRow = std::max<std::int64_t>(top, 0);
        const std::int64_t endRow = std::min(top + m_height.window, m_height.input);
        const std::int64_t firstColumn = std::max<std::int64_t>(left, 0);
        const std::int64_t columns = std::min(left + m_width.window, m_width.input) - firstColumn;
        if (endRow - firstRow < m_height.window || columns < m_width.window) {
            std::memset(patch, 0, static_cast<std::size_t>(m_block.depth * m_elementBytes));
        }
        visitByteCount(columns * m_pixelBytes, [&](auto bytes) {
            for (std::int64_t row = firstRow; row < endRow; ++row) {
                std::memcpy(patch + ((row - top) * m_width.window + firstColumn - left) * m_pixelBytes,
                            image + (row * m_width.input + firstColumn) * m_pixelBytes, bytes);
            }
        });
    }

    ConvolutionExtent m_height;
    ConvolutionExtent m_width;
    std::int64_t m_elementBytes;
    std::int64_t m_pixelBytes;
    std::int64_t m_pixels;
    ProductSize m_block;
    MatrixProduct m_multiply;
};

} // namespace

HostKernel prepareConv2d(const OpCall& call) {
    if (call.output.shape.count() == 0 || call.input(1).shape.count() == 0) {
        return fillWithZeros(call.output);
    }
    return Convolution(call);
}

} // namespace opscope::host
