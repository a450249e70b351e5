#pragma once

#include "engine/devices/cuda/library_search.h"

namespace opscope::cuda {

class Queue;

/// `batch` row-major products [rows, inner] x [inner, columns], whose results lie one after another.
struct MatrixProducts {
    int rows = 0;
    int inner = 0;
    int columns = 0;
    int batch = 0;
    /// In elements, from one matrix to the next. 0 for an operand that is broadcast.
    std::int64_t leftStride = 0;
    std::int64_t rightStride = 0;

    bool operator==(const MatrixProducts&) const = default;
};

/// Nothing if an operand is empty, a size is past 32 bits, or one stride cannot describe the broadcast.
std::optional<MatrixProducts> asMatrixProducts(const Shape& left, const Shape& right, const Shape& result);

/// cuBLAS, which is loaded at the first matmul.
class Blas {
public:
    Blas(LibrarySearch search, Queue& queue);
    ~Blas();
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;

    /// Nothing if the call is not a matmul that cuBLAS can do, or there is no cuBLAS.
    LibraryCall prepare(const OpCall& call);

private:
    class Handle;

    void open();

    LibrarySearch m_search;
    Queue& m_queue;
    bool m_wasSearchedFor = false;
    std::unique_ptr<Handle> m_handle;
};

} // namespace opscope::cuda
