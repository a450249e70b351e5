// The elementwise loops that choose, convert or repeat elements.

#include "kernels/host/buffers.h"
#include "kernels/host/element_loops.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host/move_loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opscope::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, RepeatedOperands kRepeated>
void whereLoop(const void* const* inputs, void* output, std::int64_t count) {
    const auto* test = as<std::uint8_t>(inputs[0]);
    const T* a = as<T>(inputs[1]);
    const T* b = as<T>(inputs[2]);
    const bool firstTest = *test != 0;
    const T firstA = *a;
    const T firstB = *b;
    T* result = as<T>(output);
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
        const T ifTrue = isRepeated(kRepeated, 1) ? firstA : a[i];
        const T ifFalse = isRepeated(kRepeated, 2) ? firstB : b[i];
        const bool holds = isRepeated(kRepeated, 0) ? firstTest : test[i] != 0;
        result[i] = holds ? ifTrue : ifFalse;
    }
}

template <class T>
constexpr LoopSet kWhereLoops{{whereLoop<T, 0>, whereLoop<T, 1>, whereLoop<T, 2>, whereLoop<T, 3>, whereLoop<T, 4>,
                               whereLoop<T, 5>, whereLoop<T, 6>}};

template <class To, class From>
HWY_INLINE To convert(From value) {
    if constexpr (sizeof(To) == 1) {
        return static_cast<To>(value != 0);
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        // Unlike the largest integer, this power of two is exact as a float.
        constexpr From kLimit = -static_cast<From>(std::numeric_limits<To>::min());
        const To truncated = static_cast<To>(std::abs(value) < kLimit ? value : 0);
        const To notTooLow = value <= -kLimit ? std::numeric_limits<To>::min() : truncated;
        return value >= kLimit ? std::numeric_limits<To>::max() : notTooLow;
    } else {
        return static_cast<To>(value);
    }
}

template <class From, class To>
void castLoop(const void* const* inputs, void* output, std::int64_t count) {
    if constexpr (std::is_same_v<From, To>) {
        std::memmove(output, inputs[0], static_cast<std::size_t>(count) * sizeof(To));
    } else {
        const From* values = as<From>(inputs[0]);
        To* result = as<To>(output);
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) {
            result[i] = convert<To>(values[i]);
        }
    }
}

template <class T>
HWY_NOINLINE void fill(T* output, T value, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
        output[i] = value;
    }
}

template <class From, class To>
void fillLoop(const void* const* inputs, void* output, std::int64_t count) {
    fill(as<To>(output), convert<To>(*as<From>(inputs[0])), count);
}

template <class From, class To>
constexpr LoopSet kCastLoops{{castLoop<From, To>, fillLoop<From, To>}};

template <class T>
void stretch(const void* values, void* output, std::int64_t count, std::int64_t times) {
    const hn::CappedTag<T, kStretchSlackBytes / sizeof(T)> d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    T* row = as<T>(output);
    for (std::int64_t i = 0; i < count; ++i, row += times) {
        const auto value = hn::Set(d, as<T>(values)[i]);
        // What spills past a row is overwritten by the next.
        for (std::int64_t column = 0; column < times; column += lanes) {
            hn::StoreU(value, d, row + column);
        }
    }
}

const LoopSet* findWhereLoops(DType dtype) {
    return visitDType(dtype, []<class T>(T) { return &kWhereLoops<T>; });
}

const LoopSet* findCastLoops(DType from, DType to) {
    return visitDType(
        from, [to]<class From>(From) { return visitDType(to, []<class To>(To) { return &kCastLoops<From, To>; }); });
}

StretchLoop findStretchLoop(DType dtype) {
    return visitDType(dtype, []<class T>(T) -> StretchLoop { return stretch<T>; });
}

} // namespace
} // namespace opscope::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::host {

HWY_EXPORT(findWhereLoops);
HWY_EXPORT(findCastLoops);
HWY_EXPORT(findStretchLoop);

const LoopSet& whereLoops(DType dtype) {
    return *HWY_DYNAMIC_DISPATCH(findWhereLoops)(dtype);
}

const LoopSet& castLoops(DType from, DType to) {
    return *HWY_DYNAMIC_DISPATCH(findCastLoops)(from, to);
}

StretchLoop stretchLoop(DType dtype) {
    return HWY_DYNAMIC_DISPATCH(findStretchLoop)(dtype);
}

} // namespace opscope::host
#endif
