// The stand-in for cuBLAS. Its matrices are stored column by column.

#include "tests/standin/gpu/gpu.h"

#include <algorithm>

using namespace opscope::standin;

namespace {

cublasStatus_t serveBlas(const char* name, const std::function<void()>& body) {
    switch (serve(name, Needs::Context, body)) {
    case CUDA_SUCCESS:
        return CUBLAS_STATUS_SUCCESS;
    case CUDA_ERROR_INVALID_VALUE:
        return CUBLAS_STATUS_INVALID_VALUE;
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_INVALID_CONTEXT:
        return CUBLAS_STATUS_NOT_INITIALIZED;
    default:
        return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

/// A batch of matrices, with the rows and columns that they have once they are transposed.
template <class T>
struct Matrices {
    T* data = nullptr;
    int rows = 0;
    int columns = 0;
    int leading = 0;
    long long stride = 0;
    cublasOperation_t operation = CUBLAS_OP_N;

    T& at(int batch, std::int64_t row, std::int64_t column) const {
        return data[batch * stride + (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading)];
    }

    void requireLeading() const {
        requireArgument(rows >= 0 && columns >= 0, "a size is negative");
        requireArgument(leading >= std::max(1, operation == CUBLAS_OP_N ? rows : columns),
                        "a leading dimension is too small");
    }

    Range extent(int batches) const {
        const bool isEmpty = rows == 0 || columns == 0 || batches == 0;
        return {addressOf(data), isEmpty ? 0 : (&at(batches - 1, rows - 1, columns - 1) + 1 - data) * sizeof(T)};
    }
};

template <class T>
struct Product {
    Matrices<const T> a;
    Matrices<const T> b;
    Matrices<T> c;
    T alpha{};
    T beta{};
    int batches = 0;
    Range workspace;

    void requireMemory() const {
        const Range result = c.extent(batches);
        for (const Range& range : {a.extent(batches), b.extent(batches), workspace}) {
            if (range.bytes > 0) {
                requireBlock(gpu().device, range.start, range.bytes);
                requireArgument(range.start + range.bytes <= result.start || result.start + result.bytes <= range.start,
                                "the result overlaps an operand or the workspace");
            }
        }
        requireBlock(gpu().device, result.start, result.bytes);
    }

    void operator()() const {
        requireMemory();
        for (int batch = 0; batch < batches; ++batch) {
            for (int column = 0; column < c.columns; ++column) {
                for (int row = 0; row < c.rows; ++row) {
                    T sum = 0;
                    for (int inner = 0; inner < a.columns; ++inner) {
                        sum += a.at(batch, row, inner) * b.at(batch, inner, column);
                    }
                    T& result = c.at(batch, row, column);
                    result = alpha * sum + (beta != 0 ? beta * result : 0);
                }
            }
        }
    }
};

template <class T>
void multiply(cublasHandle_t handle, Product<T> product) {
    const BlasHandle& blas = *gpu().blasHandles.at(handle);
    product.a.requireLeading();
    product.b.requireLeading();
    product.c.requireLeading();
    requireArgument(product.batches >= 0, "the count of batches is negative");
    requireArgument(product.batches <= 1 || product.c.stride * sizeof(T) >= product.c.extent(1).bytes,
                    "the results overlap");
    // The real library would add nodes that allocate memory, or not, as it sees fit; a loop's body cannot hold those.
    require(!streamOf(blas.stream)->capture || blas.workspace.bytes > 0, Rule::BlasWorkspace,
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a captured call needs a workspace, set after the stream");
    product.workspace = blas.workspace;
    ++gpu().counts.blasCalls;
    if (product.c.extent(product.batches).bytes > 0) {
        submit(blas.stream,
               {.type = CU_GRAPH_NODE_TYPE_KERNEL,
                .run = product,
                .footprint = {{product.a.extent(1).start, product.b.extent(1).start, product.c.extent(1).start}}});
    }
}

} // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
    return serveBlas(__func__, [&] {
        requireSafeFromCapture();
        *handle = gpu().blasHandles.add(std::make_shared<BlasHandle>());
    });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    return serveBlas(__func__, [&] {
        requireSafeFromCapture();
        gpu().blasHandles.remove(handle);
    });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t streamId) {
    return serveBlas(__func__, [&] { *gpu().blasHandles.at(handle) = {.stream = streamId}; });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t workspaceSizeInBytes) {
    return serveBlas(__func__, [&] {
        requireArgument(addressOf(workspace) % 256 == 0, "the workspace is not aligned to 256 bytes");
        requireBlock(gpu().device, addressOf(workspace), workspaceSizeInBytes);
        gpu().blasHandles.at(handle)->workspace = {addressOf(workspace), workspaceSizeInBytes};
    });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STANDIN_GEMM(name, T)                                                                                          \
    cublasStatus_t name(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,       \
                        int k, const T* alpha, const T* a, int lda, long long strideA, const T* b, int ldb,            \
                        long long strideB, const T* beta, T* c, int ldc, long long strideC, int batchCount) {          \
        return serveBlas(__func__, [&] {                                                                               \
            multiply<T>(handle, {{a, m, k, lda, strideA, transa},                                                      \
                                 {b, k, n, ldb, strideB, transb},                                                      \
                                 {c, m, n, ldc, strideC},                                                              \
                                 *alpha,                                                                               \
                                 *beta,                                                                                \
                                 batchCount});                                                                         \
        });                                                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

STANDIN_GEMM(cublasSgemmStridedBatched, float)
STANDIN_GEMM(cublasDgemmStridedBatched, double)
