// The products that are too small or too thin to repay a call of OpenBLAS, which takes a lock and packs its operands.

#include "kernels/host/matrix_product.h"

#include "kernels/host/buffers.h"

#include <algorithm>
#include <limits>

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host/matrix_product.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opscope::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
HWY_INLINE T shortDot(const T* a, const T* b, std::int64_t length) {
    const hn::CappedTag<T, 8> d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    T total = 0;
    std::int64_t i = 0;
    if (length >= 2 * lanes) {
        auto even = hn::Zero(d);
        auto odd = hn::Zero(d);
        for (; i + 2 * lanes <= length; i += 2 * lanes) {
            even = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), even);
            odd = hn::MulAdd(hn::LoadU(d, a + i + lanes), hn::LoadU(d, b + i + lanes), odd);
        }
        total = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
    }
    for (; i < length; ++i) {
        total += a[i] * b[i];
    }
    return total;
}

constexpr std::int64_t kLongestShortDot = 256;

template <class T>
T pairwiseDot(const T* a, const T* b, std::int64_t length) {
    if (length <= kLongestShortDot) {
        return shortDot(a, b, length);
    }
    const std::int64_t middle = length / 32 * 16;
    return pairwiseDot(a, b, middle) + pairwiseDot(a + middle, b + middle, length - middle);
}

template <class T>
void multiplyByVector(const void* a, const void* b, void* result, const ProductSize& size) {
    for (std::int64_t row = 0; row < size.rows; ++row) {
        const T* left = as<T>(a) + row * size.depth;
        as<T>(result)[row] = size.depth <= kLongestShortDot ? shortDot(left, as<T>(b), size.depth)
                                                            : pairwiseDot(left, as<T>(b), size.depth);
    }
}

/// Computes as many columns from `column` on as fill whole vectors, and gives the first of the rest.
template <class D, class T>
HWY_INLINE std::int64_t multiplyColumns(D d, const T* a, const T* b, T* result, ProductSize size, std::int64_t column) {
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    for (; column + lanes <= size.columns; column += lanes) {
        for (std::int64_t row = 0; row < size.rows; ++row) {
            auto total = hn::Zero(d);
            for (std::int64_t k = 0; k < size.depth; ++k) {
                const auto factor = hn::Set(d, a[row * size.depth + k]);
                total = hn::MulAdd(factor, hn::LoadU(d, b + k * size.stride + column), total);
            }
            hn::StoreU(total, d, result + row * size.stride + column);
        }
    }
    return column;
}

template <class T>
void multiplySmall(const void* a, const void* b, void* result, const ProductSize& size) {
    std::int64_t column = multiplyColumns(hn::ScalableTag<T>(), as<T>(a), as<T>(b), as<T>(result), size, 0);
    column = multiplyColumns(hn::CappedTag<T, 16 / sizeof(T)>(), as<T>(a), as<T>(b), as<T>(result), size, column);
    multiplyColumns(hn::CappedTag<T, 1>(), as<T>(a), as<T>(b), as<T>(result), size, column);
}

MatrixProduct findOwnProduct(DType dtype, bool byVector) {
    if (dtype == DType::Float32) {
        return byVector ? multiplyByVector<float> : multiplySmall<float>;
    }
    return byVector ? multiplyByVector<double> : multiplySmall<double>;
}

} // namespace
} // namespace opscope::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::host {

HWY_EXPORT(findOwnProduct);

MatrixProduct chooseMatrixProduct(DType dtype, const ProductSize& size) {
    constexpr std::int64_t kMostOwnMultiplications = 2048;
    const bool byVector = size.stride == 1;
    const bool fitsBlas = std::max(size.depth, size.stride) <= std::numeric_limits<int>::max();
    if (byVector || size.multiplications() <= kMostOwnMultiplications || !fitsBlas) {
        return HWY_DYNAMIC_DISPATCH(findOwnProduct)(dtype, byVector);
    }
    return blasProduct(dtype);
}

} // namespace opscope::host
#endif
