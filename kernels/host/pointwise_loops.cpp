#include "kernels/host/buffers.h"
#include "kernels/host/element_loops.h"
#include "kernels/ops/op_table.h"
#include "kernels/tensor/errors.h"

#include <limits>
#include <math.h> // NOLINT(modernize-deprecated-headers): the formulas call the float overloads without `std::`
#include <string_view>
#include <type_traits>

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host/pointwise_loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opscope::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
T integerPower(T base, T exponent) {
    T result = 1;
    for (; exponent > 0; exponent /= 2) {
        result *= exponent % 2 != 0 ? base : 1;
        base *= base;
    }
    return result;
}

/// `result` in the lanes where `a` is from `low` to `high`, and NaN in the others.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE V within(V a, std::type_identity_t<T> low, std::type_identity_t<T> high, V result) {
    const hn::DFromV<V> d;
    return hn::IfThenElse(hn::And(hn::Ge(a, hn::Set(d, low)), hn::Le(a, hn::Set(d, high))), result, hn::NaN(d));
}

struct NoFormula {};

// NOLINTBEGIN(bugprone-macro-parentheses, misc-redundant-expression, readability-implicit-bool-conversion)
#define NONE NoFormula()
#define POINTWISE(Code, name, arity, accepted, result, cost, summary, floats, integers, fault, faultMessage, ...)      \
    struct Code##Row {                                                                                                 \
        static constexpr OpCode kCode = OpCode::Code;                                                                  \
        static constexpr int kArity = arity;                                                                           \
        static constexpr int kCost = cost;                                                                             \
        static constexpr DTypeClass kAccepted = DTypeClass::accepted;                                                  \
        static constexpr bool kGivesBool = std::string_view(#result) == "Bool";                                        \
        static constexpr std::string_view kFaultMessage = faultMessage;                                                \
        template <class T>                                                                                             \
        static HWY_INLINE auto forFloats([[maybe_unused]] T a, [[maybe_unused]] T b) {                                 \
            return floats;                                                                                             \
        }                                                                                                              \
        template <class T>                                                                                             \
        static HWY_INLINE auto forIntegers([[maybe_unused]] T a, [[maybe_unused]] T b) {                               \
            return integers;                                                                                           \
        }                                                                                                              \
        template <class T>                                                                                             \
        static HWY_INLINE bool isFault([[maybe_unused]] T a, [[maybe_unused]] T b) {                                   \
            return fault;                                                                                              \
        }                                                                                                              \
        template <class D, class V>                                                                                    \
        static HWY_INLINE auto forVectors([[maybe_unused]] D d, [[maybe_unused]] V a, [[maybe_unused]] V b) {          \
            return __VA_ARGS__;                                                                                        \
        }                                                                                                              \
    };
#include "kernels/ops/pointwise.def"
#undef POINTWISE
#undef NONE
// NOLINTEND(bugprone-macro-parentheses, misc-redundant-expression, readability-implicit-bool-conversion)

template <class Row, class T>
constexpr bool hasSimdFormula() {
    // One lane at a time, the C library is the faster.
    if constexpr (std::is_floating_point_v<T> && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128) {
        using D = hn::ScalableTag<T>;
        return !std::is_same_v<decltype(Row::forVectors(D(), hn::Zero(D()), hn::Zero(D()))), NoFormula>;
    }
    return false;
}

/// The two operands of a loop. A unary op has its one operand as both.
template <class T, RepeatedOperands kRepeated>
struct Operands {
    HWY_INLINE Operands(const void* a, const void* b) : first(as<T>(a)), second(as<T>(b)) {
        if constexpr (kRepeated != 0) {
            repeated = isRepeated(kRepeated, 0) ? *first : *second;
        }
    }

    HWY_INLINE T a(std::int64_t i) const { return isRepeated(kRepeated, 0) ? repeated : first[i]; }
    HWY_INLINE T b(std::int64_t i) const { return isRepeated(kRepeated, 1) ? repeated : second[i]; }

    template <class D>
    HWY_INLINE hn::Vec<D> a(D d, std::int64_t i) const {
        return isRepeated(kRepeated, 0) ? hn::Set(d, repeated) : hn::LoadU(d, first + i);
    }
    template <class D>
    HWY_INLINE hn::Vec<D> b(D d, std::int64_t i) const {
        return isRepeated(kRepeated, 1) ? hn::Set(d, repeated) : hn::LoadU(d, second + i);
    }

    const T* first;
    const T* second;
    T repeated = 0;
};

/// One vector. Lanes where the SIMD formula gives NaN take the C formula, and the others keep their result, so no
/// element depends on its neighbours.
template <class Row, class D, class In, class T>
HWY_INLINE void applySimdFormula(D d, In in, T* output, std::int64_t start) {
    const auto result = Row::forVectors(d, in.a(d, start), in.b(d, start));
    if (HWY_LIKELY(hn::AllFalse(d, hn::IsNaN(result)))) {
        hn::StoreU(result, d, output + start);
        return;
    }
    std::array<T, hn::MaxLanes(D())> lanes{};
    hn::StoreU(result, d, lanes.data());
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane) {
        const std::int64_t i = start + static_cast<std::int64_t>(lane);
        output[i] = isnan(lanes[lane]) ? Row::forFloats(in.a(i), in.b(i)) : lanes[lane];
    }
}

template <class Row, class In, class T>
HWY_INLINE void runSimdFormula(In in, T* output, std::int64_t count) {
    const hn::ScalableTag<T> d;
    const auto lanes = static_cast<std::int64_t>(hn::Lanes(d));
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) {
        applySimdFormula<Row>(d, in, output, i);
    }
    for (; i < count; ++i) {
        applySimdFormula<Row>(hn::CappedTag<T, 1>(), in, output, i);
    }
}

template <class Row, class T, class In, class Result>
HWY_INLINE void runFormula(In in, Result* output, std::int64_t count) {
    if constexpr (std::is_integral_v<T> && !Row::kFaultMessage.empty()) {
        for (std::int64_t i = 0; i < count; ++i) {
            if (Row::isFault(in.a(i), in.b(i))) {
                throw KernelError(Row::kFaultMessage.data());
            }
            output[i] = static_cast<Result>(Row::forIntegers(in.a(i), in.b(i)));
        }
    } else {
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) {
            if constexpr (std::is_integral_v<T>) {
                output[i] = static_cast<Result>(Row::forIntegers(in.a(i), in.b(i)));
            } else {
                output[i] = static_cast<Result>(Row::forFloats(in.a(i), in.b(i)));
            }
        }
    }
}

template <class Row, class T, RepeatedOperands kRepeated>
void pointwiseLoop(const void* const* inputs, void* output, std::int64_t count) {
    const Operands<T, kRepeated> in(inputs[0], inputs[Row::kArity - 1]);
    if constexpr (Row::kCode == OpCode::Pow && isRepeated(kRepeated, 1)) {
        if (in.b(0) == 2) {
            const std::array<const void*, 2> factors{inputs[0], inputs[0]};
            pointwiseLoop<MulRow, T, 0>(factors.data(), output, count);
            return;
        }
    }
    if constexpr (hasSimdFormula<Row, T>()) {
        runSimdFormula<Row>(in, as<T>(output), count);
    } else {
        runFormula<Row, T>(in, as<std::conditional_t<Row::kGivesBool, std::uint8_t, T>>(output), count);
    }
}

template <class T>
constexpr bool isAccepted(DTypeClass accepted) {
    if (accepted == DTypeClass::Any) {
        return true;
    }
    if (sizeof(T) == 1) {
        return accepted == DTypeClass::Bool;
    }
    return accepted == DTypeClass::Numeric ||
           accepted == (std::is_floating_point_v<T> ? DTypeClass::Float : DTypeClass::Integer);
}

template <class Row, class T>
constexpr LoopSet loopsOf() {
    if constexpr (!isAccepted<T>(Row::kAccepted)) {
        return {};
    } else if constexpr (Row::kArity == 1) {
        return {{pointwiseLoop<Row, T, 0>}, Row::kCost};
    } else {
        return {{pointwiseLoop<Row, T, 0>, pointwiseLoop<Row, T, 1>, pointwiseLoop<Row, T, 2>}, Row::kCost};
    }
}

template <class Row>
constexpr std::array<LoopSet, kDTypeNames.size()> loopsByDType() {
    return {loopsOf<Row, float>(), loopsOf<Row, double>(), loopsOf<Row, std::int32_t>(), loopsOf<Row, std::int64_t>(),
            loopsOf<Row, std::uint8_t>()};
}

const LoopSet& findPointwiseLoops(OpCode op, DType operands) {
    static constexpr std::array kLoops{
#define POINTWISE(Code, ...) loopsByDType<Code##Row>(),
#include "kernels/ops/pointwise.def"
#undef POINTWISE
    };
    return kLoops[static_cast<std::size_t>(op)][static_cast<std::size_t>(operands)];
}

} // namespace
} // namespace opscope::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::host {

HWY_EXPORT(findPointwiseLoops);

const LoopSet& pointwiseLoops(OpCode op, DType operands) {
    return HWY_DYNAMIC_DISPATCH(findPointwiseLoops)(op, operands);
}

} // namespace opscope::host
#endif
