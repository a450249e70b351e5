#include "kernels/host/buffers.h"
#include "kernels/host/matrix_product.h"

#include <cblas.h>

#include <algorithm>

// Only the threaded builds of OpenBLAS have this, and no header declares it.
extern "C" [[gnu::weak]] int blas_thread_shutdown_(); // NOLINT(readability-identifier-naming)

namespace opscope::host {
namespace {

/// OpenBLAS starts a thread for each core as it loads, and they spin before they sleep. They would disturb the first
/// timings and ignore the thread limit, so they are ended before main() and oneTBB splits the products instead.
bool stopBlasThreads() noexcept {
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_ != nullptr) {
        blas_thread_shutdown_();
    }
    return true;
}

[[maybe_unused]] const bool kBlasIsSerial = stopBlasThreads();

template <class T, auto kGemm, auto kGemv>
void multiply(const void* a, const void* b, void* result, const ProductSize& size) {
    const auto rows = static_cast<blasint>(size.rows);
    const auto depth = static_cast<blasint>(size.depth);
    const auto columns = static_cast<blasint>(size.columns);
    const auto stride = static_cast<blasint>(size.stride);
    if (rows == 1) {
        // gemv scales what the result held by 0, which in some builds keeps a NaN.
        std::fill_n(as<T>(result), columns, T{0});
        kGemv(CblasRowMajor, CblasTrans, depth, columns, 1, as<T>(b), stride, as<T>(a), 1, 1, as<T>(result), 1);
    } else {
        kGemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, as<T>(a), depth, as<T>(b), stride, 0,
              as<T>(result), stride);
    }
}

} // namespace

MatrixProduct blasProduct(DType dtype) {
    return dtype == DType::Float32 ? multiply<float, cblas_sgemm, cblas_sgemv>
                                   : multiply<double, cblas_dgemm, cblas_dgemv>;
}

} // namespace opscope::host
