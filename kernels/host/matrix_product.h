#pragma once

#include "kernels/tensor/dtype.h"

#include <cstdint>

namespace opscope::host {

/// [rows, depth] times [depth, columns], all row-major. No size is 0.
struct ProductSize {
    std::int64_t rows;
    std::int64_t depth;
    std::int64_t columns;
    /// The distance between the rows of b, and of the result. It exceeds `columns` in a tile of a wider product.
    std::int64_t stride;

    std::int64_t multiplications() const { return rows * depth * columns; }
};

/// Writes a times b into `result`, on the calling thread alone.
using MatrixProduct = void (*)(const void* a, const void* b, void* result, const ProductSize& size);

/// The fastest routine for products of this size, which also takes their tiles.
MatrixProduct chooseMatrixProduct(DType dtype, const ProductSize& size);

/// OpenBLAS. No size may pass the range of `int`.
MatrixProduct blasProduct(DType dtype);

} // namespace opscope::host
