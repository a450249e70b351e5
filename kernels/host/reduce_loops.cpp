#include "kernels/host/reduce_loops.h"

#include "kernels/host/buffers.h"
#include "kernels/host/split_work.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

// Highway includes this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/host/reduce_loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opscope::host::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// At most eight lanes, or rows of common widths would hold no whole vector. Highway cannot reduce lanes of bytes.
template <class T>
using Wide = hn::CappedTag<T, sizeof(T) == 1 ? 1 : 8>;
template <class T>
using Single = hn::CappedTag<T, 1>;

template <class T>
constexpr auto kLanes = static_cast<std::int64_t>(hn::MaxLanes(Wide<T>()));
/// The longest chain of additions in a leaf of the tree, as in NumPy.
constexpr std::int64_t kChainLength = 16;
constexpr std::int64_t kAccumulators = 4;

// A fold turns each element into a term, given the centre of its line, and combines terms in any order.

struct SumFold {
    template <class V>
    static HWY_INLINE V term(V x, V /*centre*/) {
        return x;
    }
    template <class V>
    static HWY_INLINE V combine(V a, V b) {
        return hn::Add(a, b);
    }
    template <class D, class V>
    static HWY_INLINE auto combineLanes(D d, V terms) {
        return hn::GetLane(hn::SumOfLanes(d, terms));
    }
};

struct SquaredDeviationFold : SumFold {
    template <class V>
    static HWY_INLINE V term(V x, V centre) {
        const V deviation = hn::Sub(x, centre);
        return hn::Mul(deviation, deviation);
    }
};

template <bool kIsMin>
struct ExtremeFold {
    template <class V>
    static HWY_INLINE V term(V x, V /*centre*/) {
        return x;
    }
    template <class V>
    static HWY_INLINE V combine(V a, V b) {
        if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
            return hn::IfThenElse(hn::Or(kIsMin ? hn::Lt(b, a) : hn::Gt(b, a), hn::IsNaN(b)), b, a);
        } else {
            return kIsMin ? hn::Min(a, b) : hn::Max(a, b);
        }
    }
    template <class D, class V, class T = hn::TFromD<D>>
    static HWY_INLINE T combineLanes(D d, V terms) {
        if constexpr (std::is_floating_point_v<T>) {
            if (!hn::AllFalse(d, hn::IsNaN(terms))) {
                return std::numeric_limits<T>::quiet_NaN();
            }
        }
        if constexpr (hn::MaxLanes(D()) == 1) {
            return hn::GetLane(terms);
        } else {
            return hn::GetLane(kIsMin ? hn::MinOfLanes(d, terms) : hn::MaxOfLanes(d, terms));
        }
    }
};

/// Folds `count` vectors, at least one, that are `stride` elements apart.
template <class Fold, class D, class T, class V>
HWY_INLINE V foldChain(D d, const T* x, std::int64_t count, std::int64_t stride, V centre) {
    V total = Fold::term(hn::LoadU(d, x), centre);
    for (std::int64_t i = 1; i < count; ++i) {
        total = Fold::combine(total, Fold::term(hn::LoadU(d, x + i * stride), centre));
    }
    return total;
}

/// As foldChain, in several chains that the processor runs side by side.
template <class Fold, class D, class T, class V>
HWY_INLINE V foldVectors(D d, const T* x, std::int64_t count, std::int64_t stride, V centre) {
    if (count < 2 * kAccumulators) {
        return foldChain<Fold>(d, x, count, stride, centre);
    }
    V first = Fold::term(hn::LoadU(d, x), centre);
    V second = Fold::term(hn::LoadU(d, x + stride), centre);
    V third = Fold::term(hn::LoadU(d, x + 2 * stride), centre);
    V fourth = Fold::term(hn::LoadU(d, x + 3 * stride), centre);
    std::int64_t i = kAccumulators;
    for (; i + kAccumulators <= count; i += kAccumulators) {
        const T* next = x + i * stride;
        first = Fold::combine(first, Fold::term(hn::LoadU(d, next), centre));
        second = Fold::combine(second, Fold::term(hn::LoadU(d, next + stride), centre));
        third = Fold::combine(third, Fold::term(hn::LoadU(d, next + 2 * stride), centre));
        fourth = Fold::combine(fourth, Fold::term(hn::LoadU(d, next + 3 * stride), centre));
    }
    const V total = Fold::combine(Fold::combine(first, second), Fold::combine(third, fourth));
    return i == count ? total : Fold::combine(total, foldChain<Fold>(d, x + i * stride, count - i, stride, centre));
}

template <class Fold, class T>
HWY_INLINE T combineScalars(T a, T b) {
    return hn::GetLane(Fold::combine(hn::Set(Single<T>(), a), hn::Set(Single<T>(), b)));
}

/// Calls `foldHalf` with 0 and 1, on two threads if the elements are many. Reading one costs half an addition.
template <class Body>
void forBothHalves(std::int64_t elements, const Body& foldHalf) {
    splitWork(2, elements / 4, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t half = begin; half < end; ++half) {
            foldHalf(half);
        }
    });
}

template <class Fold, class T>
T foldLongRow(const T* x, std::int64_t length, T centre);

template <class Fold, class T>
HWY_INLINE T foldRow(const T* x, std::int64_t length, T centre) {
    const Wide<T> wide;
    const Single<T> single;
    if (length < kLanes<T>) {
        return hn::GetLane(foldChain<Fold>(single, x, length, 1, hn::Set(single, centre)));
    }
    if (length > kChainLength * kAccumulators * kLanes<T>) {
        return foldLongRow<Fold>(x, length, centre);
    }
    const auto vectors = static_cast<std::int64_t>(static_cast<std::uint64_t>(length) / kLanes<T>);
    const std::int64_t done = vectors * kLanes<T>;
    const T total = Fold::combineLanes(wide, foldVectors<Fold>(wide, x, vectors, kLanes<T>, hn::Set(wide, centre)));
    if (done == length) {
        return total;
    }
    const auto rest = foldChain<Fold>(single, x + done, length - done, 1, hn::Set(single, centre));
    return combineScalars<Fold>(total, hn::GetLane(rest));
}

/// The output holds the centres on entry, where the fold needs them.
template <class Fold, class T, class Length>
HWY_NOINLINE void foldEachRow(const T* x, T* output, std::int64_t rows, Length length) {
    for (std::int64_t row = 0; row < rows; ++row) {
        const T centre = std::is_same_v<Fold, SquaredDeviationFold> ? output[row] : 0;
        output[row] = foldRow<Fold>(x + row * length, length, centre);
    }
}

template <class Fold, class T>
HWY_NOINLINE T foldLongRow(const T* x, std::int64_t length, T centre) {
    constexpr std::int64_t kStep = kAccumulators * kLanes<T>;
    const std::int64_t middle = length / 2 / kStep * kStep;
    std::array<T, 2> halves{centre, centre};
    forBothHalves(length, [&](std::int64_t half) {
        foldEachRow<Fold>(x + half * middle, halves.data() + half, 1, half == 0 ? middle : length - middle);
    });
    return combineScalars<Fold>(halves[0], halves[1]);
}

template <class T>
using Tile = std::array<T, kReduceTileColumns>;

template <class T>
struct Columns {
    const T* x;
    std::int64_t count;
    std::int64_t length;
    std::int64_t stride;
    /// One for each column; only SquaredDeviationFold reads them.
    const T* centres;
};

/// Folds as many columns from `column` on as fill whole vectors, and gives the first of the rest.
template <class Fold, class D, class T>
HWY_INLINE std::int64_t foldColumnVectors(D d, const Columns<T>& columns, std::int64_t column, T* output) {
    constexpr auto kStep = static_cast<std::int64_t>(hn::MaxLanes(D()));
    for (; column + kStep <= columns.count; column += kStep) {
        const auto centre =
            std::is_same_v<Fold, SquaredDeviationFold> ? hn::LoadU(d, columns.centres + column) : hn::Zero(d);
        hn::StoreU(foldVectors<Fold>(d, columns.x + column, columns.length, columns.stride, centre), d,
                   output + column);
    }
    return column;
}

template <class Fold, class T>
HWY_NOINLINE void foldColumns(const Columns<T>& columns, T* output) {
    // Rows that lie far apart compete for the same cache sets, so fewer of them are read at once.
    const std::int64_t leafRows = columns.stride < kReduceTileColumns / 4 ? kChainLength * kAccumulators : kChainLength;
    if (columns.length <= leafRows) {
        foldColumnVectors<Fold>(Single<T>(), columns, foldColumnVectors<Fold>(Wide<T>(), columns, 0, output), output);
        return;
    }
    const std::int64_t middle = columns.length / 2;
    Tile<T> lower;
    forBothHalves(columns.length * columns.count, [&](std::int64_t half) {
        Columns<T> part = columns;
        part.x += half * middle * columns.stride;
        part.length = half == 0 ? middle : columns.length - middle;
        foldColumns<Fold>(part, half == 0 ? output : lower.data());
    });
    const Wide<T> wide;
    std::int64_t column = 0;
    for (; column + kLanes<T> <= columns.count; column += kLanes<T>) {
        const auto both = Fold::combine(hn::LoadU(wide, output + column), hn::LoadU(wide, lower.data() + column));
        hn::StoreU(both, wide, output + column);
    }
    for (; column < columns.count; ++column) {
        output[column] = combineScalars<Fold>(output[column], lower[static_cast<std::size_t>(column)]);
    }
}

template <class T>
HWY_INLINE void divideAll(T* values, std::int64_t count, std::int64_t divisor) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
        values[i] /= static_cast<T>(divisor);
    }
}

template <class T>
HWY_INLINE void toStandardDeviations(T* sums, std::int64_t count, std::int64_t length) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
        sums[i] = std::sqrt(sums[i] / static_cast<T>(length));
    }
}

template <std::int64_t kLength>
constexpr std::integral_constant<std::int64_t, kLength> kFixed;

/// The compiler unrolls the rows of a few common widths.
template <class Fold, class T>
void foldRows(const void* input, void* output, std::int64_t rows, std::int64_t length) {
    const T* x = as<T>(input);
    switch (length) {
    case 2:
        return foldEachRow<Fold>(x, as<T>(output), rows, kFixed<2>);
    case 3:
        return foldEachRow<Fold>(x, as<T>(output), rows, kFixed<3>);
    case 4:
        return foldEachRow<Fold>(x, as<T>(output), rows, kFixed<4>);
    case 8:
        return foldEachRow<Fold>(x, as<T>(output), rows, kFixed<8>);
    case 16:
        return foldEachRow<Fold>(x, as<T>(output), rows, kFixed<16>);
    default:
        return foldEachRow<Fold>(x, as<T>(output), rows, length);
    }
}

template <class T>
HWY_NOINLINE void meanRows(const void* input, void* output, std::int64_t rows, std::int64_t length) {
    foldRows<SumFold, T>(input, output, rows, length);
    divideAll(as<T>(output), rows, length);
}

template <class T>
void stdRows(const void* input, void* output, std::int64_t rows, std::int64_t length) {
    // Both passes go over a few rows at a time, so that the second finds them in the cache.
    const std::int64_t blockRows = length <= 64 ? 64 : 1;
    for (std::int64_t row = 0; row < rows; row += blockRows) {
        const std::int64_t count = std::min(blockRows, rows - row);
        const T* x = as<T>(input) + row * length;
        T* result = as<T>(output) + row;
        meanRows<T>(x, result, count, length);
        foldRows<SquaredDeviationFold, T>(x, result, count, length);
        toStandardDeviations(result, count, length);
    }
}

template <class Fold, class T>
void plainColumns(const void* input, void* output, std::int64_t count, std::int64_t length, std::int64_t stride) {
    foldColumns<Fold>(Columns<T>{as<T>(input), count, length, stride, nullptr}, as<T>(output));
}

template <class T>
void meanColumns(const void* input, void* output, std::int64_t count, std::int64_t length, std::int64_t stride) {
    plainColumns<SumFold, T>(input, output, count, length, stride);
    divideAll(as<T>(output), count, length);
}

template <class T>
void stdColumns(const void* input, void* output, std::int64_t count, std::int64_t length, std::int64_t stride) {
    Tile<T> means;
    meanColumns<T>(input, means.data(), count, length, stride);
    foldColumns<SquaredDeviationFold>(Columns<T>{as<T>(input), count, length, stride, means.data()}, as<T>(output));
    toStandardDeviations(as<T>(output), count, length);
}

template <class Fold, class T>
constexpr ReduceLoops kPlainLoops{foldRows<Fold, T>, plainColumns<Fold, T>};

template <class T>
ReduceLoops loopsFor(OpCode op) {
    if constexpr (std::is_floating_point_v<T>) {
        if (op == OpCode::Mean) {
            return {meanRows<T>, meanColumns<T>};
        }
        if (op == OpCode::Std) {
            return {stdRows<T>, stdColumns<T>};
        }
    }
    if constexpr (sizeof(T) > 1) {
        if (op == OpCode::Sum) {
            return kPlainLoops<SumFold, T>;
        }
    }
    return op == OpCode::Min ? kPlainLoops<ExtremeFold<true>, T> : kPlainLoops<ExtremeFold<false>, T>;
}

ReduceLoops findReduceLoops(OpCode op, DType dtype) {
    return visitDType(dtype, [op]<class T>(T) { return loopsFor<T>(op); });
}

} // namespace
} // namespace opscope::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::host {

HWY_EXPORT(findReduceLoops);

ReduceLoops reduceLoops(OpCode op, DType dtype) {
    return HWY_DYNAMIC_DISPATCH(findReduceLoops)(op, dtype);
}

} // namespace opscope::host
#endif
