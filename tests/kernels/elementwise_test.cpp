#include "kernels/tensor/errors.h"
#include "tests/kernels/kernel_harness.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace opscope::test {
namespace {

using Elementwise = EachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Elementwise, testing::ValuesIn(EachTarget::targets()), EachTarget::name);

/// Wide enough for any product of two int64.
__extension__ using Wide = __int128;

Real floorQuotient(Real a, Real b) {
    if (b == 0) {
        return a / b;
    }
    if (std::isinf(a)) {
        return kNaN;
    }
    // Division by infinity gives zero where the quotient is just below it.
    return a != 0 && a / b == 0 && (a < 0) != (b < 0) ? -1 : std::floor(a / b);
}

Real floorRemainder(Real a, Real b) {
    const Real remainder = std::fmod(a, b);
    if (remainder == 0) {
        return std::copysign(0.0L, b);
    }
    return (remainder < 0) == (b < 0) ? remainder : remainder + b;
}

Wide wideFloorQuotient(Wide a, Wide b) {
    return (a - (((a % b) + b) % b)) / b;
}

Wide wrappedPower(Wide base, Wide exponent) {
    std::uint64_t result = 1;
    for (int bit = 62; bit >= 0; --bit) {
        result *= result * ((exponent >> bit) % 2 == 1 ? static_cast<std::uint64_t>(base) : 1);
    }
    return result;
}

struct Reference {
    OpCode op;
    Real (*forFloats)(Real, Real);
    Wide (*forIntegers)(Wide, Wide);
    int ulps = 0;
};

/// A reference whose formula is the same for floats and integers.
template <class Formula>
Reference alike(OpCode op, Formula /*formula*/) {
    return {op, [](Real a, Real b) -> Real { return Formula()(a, b); },
            [](Wide a, Wide b) -> Wide { return Formula()(a, b); }};
}

constexpr int kFewUlps = 4;

const std::vector<Reference>& references() {
    using enum OpCode;
    static const std::vector<Reference> table{
        alike(Neg, [](auto a, auto) { return -a; }),
        {Abs, [](Real a, Real) { return std::abs(a); }, [](Wide a, Wide) { return std::max(a, -a); }},
        alike(Relu, [](auto a, auto) { return std::max<decltype(a)>(a, 0); }),
        {Sqrt, [](Real a, Real) { return std::sqrt(a); }, nullptr, 1},
        {Exp, [](Real a, Real) { return std::exp(a); }, nullptr, kFewUlps},
        {Log, [](Real a, Real) { return std::log(a); }, nullptr, kFewUlps},
        {Sin, [](Real a, Real) { return std::sin(a); }, nullptr, kFewUlps},
        {Cos, [](Real a, Real) { return std::cos(a); }, nullptr, kFewUlps},
        {Tanh, [](Real a, Real) { return std::tanh(a); }, nullptr, kFewUlps},
        {Sigmoid, [](Real a, Real) { return 1 / (1 + std::exp(-a)); }, nullptr, kFewUlps},
        {Floor, [](Real a, Real) { return std::floor(a); }, nullptr},
        alike(Add, std::plus()),
        alike(Sub, std::minus()),
        alike(Mul, std::multiplies()),
        {Div, [](Real a, Real b) { return a / b; }, nullptr, 1},
        {FloorDiv, floorQuotient, wideFloorQuotient, 1},
        {Mod, floorRemainder, [](Wide a, Wide b) { return a - (wideFloorQuotient(a, b) * b); }},
        {Pow, [](Real a, Real b) { return std::pow(a, b); }, wrappedPower, 1},
        {Minimum, [](Real a, Real b) { return std::isnan(a) ? a : std::min(b, a); },
         [](Wide a, Wide b) { return std::min(a, b); }},
        {Maximum, [](Real a, Real b) { return std::isnan(a) ? a : std::max(b, a); },
         [](Wide a, Wide b) { return std::max(a, b); }},
        alike(Lt, std::less()),
        alike(Le, std::less_equal()),
        alike(Gt, std::greater()),
        alike(Ge, std::greater_equal()),
        alike(Eq, std::equal_to()),
        alike(Ne, std::not_equal_to()),
        alike(And, [](auto a, auto b) { return a != 0 && b != 0; }),
        alike(Or, [](auto a, auto b) { return a != 0 || b != 0; }),
        alike(Not, [](auto a, auto) { return a == 0; }),
    };
    return table;
}

Real wrap(DType dtype, Wide value) {
    return dtype == DType::Int32 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

testing::AssertionResult matchesReference(OpCode op, const std::vector<Array>& inputs, const Sizes& sizes,
                                          const RunOptions& options = {}) {
    const Reference& reference = *std::ranges::find(references(), op, &Reference::op);
    const DType dtype = inputs[0].dtype;
    const Array expected = tabulate(opDef(op).givesBool ? DType::Bool : dtype, sizes, [&](const Sizes& index) {
        const Real a = inputs.front().at(index);
        const Real b = inputs.back().at(index);
        // sigmoid is defined by its formula, whose exp overflows where the exact result is still a denormal.
        if (op == OpCode::Sigmoid && std::isinf(roundTo(dtype, std::exp(-a)))) {
            return Real{0};
        }
        return isFloat(dtype) ? reference.forFloats(a, b)
                              : wrap(dtype, reference.forIntegers(static_cast<Wide>(a), static_cast<Wide>(b)));
    });
    return matches(run(op, inputs, options), expected, reference.ulps) << " in " << opDef(op).name;
}

bool isFault(OpCode op, DType dtype, Real b) {
    return isInteger(dtype) &&
           (((op == OpCode::FloorDiv || op == OpCode::Mod) && b == 0) || (op == OpCode::Pow && b < 0));
}

void forEachOpAndDType(const std::function<void(OpCode, DType, bool isUnary)>& check) {
    for (const Reference& reference : references()) {
        for (const DType dtype : kAllDTypes) {
            const OpDef& op = opDef(reference.op);
            if (accepts(op.input(0).accepted, dtype)) {
                check(op.code, dtype, op.inputs.size() == 1);
            }
        }
    }
}

TEST_P(Elementwise, EveryOpFollowsItsReferenceOnSpecialValues) {
    forEachOpAndDType([](OpCode op, DType dtype, bool isUnary) {
        const Array all = vectorOf(dtype, specialValues(dtype));
        if (isUnary) {
            EXPECT_TRUE(matchesReference(op, {all}, all.sizes));
            return;
        }
        for (const Real b : all.values) {
            if (!isFault(op, dtype, b)) {
                EXPECT_TRUE(matchesReference(op, {all, scalar(dtype, b)}, all.sizes)) << "b is " << b;
            }
        }
    });
}

TEST_P(Elementwise, EveryOpTakesOddSizesScalarsAndItsOwnBuffer) {
    forEachOpAndDType([](OpCode op, DType dtype, bool isUnary) {
        for (const std::int64_t size : {0, 1, 3, 8, 16, 17, 67, 131}) {
            const Array a = randomArray(dtype, {size});
            const Array b = randomArray(dtype, {size}, 1, 5);
            const std::vector<Array> inputs = isUnary ? std::vector{a} : std::vector{a, b};
            EXPECT_TRUE(matchesReference(op, inputs, {size}));
            for (std::size_t input = 0; input < inputs.size() && !opDef(op).givesBool; ++input) {
                EXPECT_TRUE(matchesReference(op, inputs, {size}, {.inPlace = input}));
            }
            if (!isUnary) {
                EXPECT_TRUE(matchesReference(op, {randomArray(dtype, {}), b}, {size}));
            }
        }
    });
}

/// Eager and vectorized runs would otherwise part ways in a chaotic loop. This needs no reference, so it covers new
/// ops.
TEST_P(Elementwise, AnElementHasTheSameResultAloneAsAmongOthers) {
    for (const OpDef& op : opTable()) {
        if (op.formula.forFloats.empty() || !accepts(op.input(0).accepted, DType::Float32)) {
            continue;
        }
        Array x = randomFloats(DType::Float32, {64}, -3, 9);
        x.values[5] = kInfinity;
        const Array alone = tabulate(op.givesBool ? DType::Bool : x.dtype, x.sizes, [&](const Sizes& index) {
            return run(op.code, std::vector(op.inputs.size(), scalar(x.dtype, x.at(index)))).values[0];
        });
        EXPECT_TRUE(matches(run(op.code, std::vector(op.inputs.size(), x)), alone)) << op.name;
    }
}

TEST_P(Elementwise, TranscendentalsAreWithinAFewUlpsAtEveryMagnitude) {
    using enum OpCode;
    for (const DType dtype : kFloats) {
        const double exponents = dtype == DType::Float32 ? 150 : 1075;
        Array magnitudes = randomFloats(dtype, {2000}, -exponents, exponents);
        for (std::size_t i = 0; i < magnitudes.values.size(); ++i) {
            magnitudes.values[i] = roundTo(dtype, std::exp2(magnitudes.values[i]) * (i % 4 == 0 ? -1 : 1));
        }
        for (const OpCode op : {Exp, Log, Sin, Cos, Tanh, Sigmoid}) {
            EXPECT_TRUE(matchesReference(op, {magnitudes}, {2000}));
            for (const double limit : {1.5, 10.0, 110.0, 760.0, 45000.0}) {
                EXPECT_TRUE(matchesReference(op, {randomFloats(dtype, {2000}, -limit, limit)}, {2000}));
            }
        }
    }
}

TEST_P(Elementwise, SineAndCosineStayAccurateNextToTheirZeros) {
    for (const DType dtype : kFloats) {
        const Array x = tabulate(dtype, {26000}, [&](const Sizes& index) {
            return roundTo(dtype, index[0] * std::numbers::pi_v<Real> / 2);
        });
        EXPECT_TRUE(matchesReference(OpCode::Sin, {x}, x.sizes));
        EXPECT_TRUE(matchesReference(OpCode::Cos, {x}, x.sizes));
    }
}

TEST_P(Elementwise, IntegerFaultsAreErrors) {
    for (const DType dtype : kIntegers) {
        const auto failsWith = [&](OpCode op, Real b, const char* message) {
            EXPECT_THAT([&] { run(op, {scalar(dtype, 7), vectorOf(dtype, {1, b, 1})}); },
                        testing::ThrowsMessage<KernelError>(testing::HasSubstr(message)));
            EXPECT_NO_THROW(run(op, {vectorOf(dtype, {}), scalar(dtype, b)}));
        };
        failsWith(OpCode::FloorDiv, 0, "division by zero");
        failsWith(OpCode::Mod, 0, "division by zero");
        failsWith(OpCode::Pow, -1, "negative power");
    }
}

/// `sizes` with 1 on the axes whose bit in `pattern` is set.
Sizes collapse(Sizes sizes, unsigned pattern) {
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        sizes[axis] = ((pattern >> axis) & 1U) != 0 ? 1 : sizes[axis];
    }
    return sizes;
}

TEST_P(Elementwise, EveryPatternOfBroadcasting) {
    for (const Sizes& sizes : {Sizes{2, 3, 5}, Sizes{2, 200, 3}, Sizes{3, 2, 70}, Sizes{2, 0, 3}}) {
        for (unsigned pattern = 0; pattern < 64; ++pattern) {
            const DType dtype = kNumbers[pattern % kNumbers.size()];
            const Array a = randomArray(dtype, collapse(sizes, pattern % 8));
            const Array b = randomArray(dtype, collapse(sizes, pattern / 8));
            const Sizes result = collapse(sizes, (pattern % 8) & (pattern / 8));
            EXPECT_TRUE(matchesReference(OpCode::Lt, {a, b}, result)) << pattern;
            const RunOptions options{.inPlace = a.sizes == result ? std::optional<std::size_t>(0) : std::nullopt};
            EXPECT_TRUE(matchesReference(OpCode::Sub, {a, b}, result, options)) << pattern;
        }
    }
}

TEST_P(Elementwise, BroadcastsShorterRanksAndTheLongest) {
    const auto check = [](const Sizes& a, const Sizes& b, const Sizes& result) {
        return matchesReference(OpCode::Sub, {randomArray(DType::Float32, a), randomArray(DType::Float32, b)}, result);
    };
    EXPECT_TRUE(check({99, 16}, {16}, {99, 16}));
    EXPECT_TRUE(check({9, 1}, {4, 1, 63}, {4, 9, 63}));
    EXPECT_TRUE(check({2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2}, {2, 1, 2, 1, 2, 1, 2, 1, 2, 1}, Sizes(kMaxRank, 2)));
}

TEST_P(Elementwise, WhereBroadcastsAllThreeOperands) {
    for (const Sizes& sizes : {Sizes{3, 37}, Sizes{150, 5}}) {
        for (unsigned pattern = 0; pattern < 64; ++pattern) {
            const DType dtype = kAllDTypes[pattern % kAllDTypes.size()];
            const Array test = randomArray(DType::Bool, collapse(sizes, pattern % 4));
            const Array a = randomArray(dtype, collapse(sizes, pattern / 4 % 4));
            const Array b = randomArray(dtype, collapse(sizes, pattern / 16));
            const Array expected = tabulate(dtype, collapse(sizes, pattern & (pattern / 4) & (pattern / 16)),
                                            [&](const Sizes& at) { return test.at(at) != 0 ? a.at(at) : b.at(at); });
            EXPECT_TRUE(matches(run(OpCode::Where, {test, a, b}), expected)) << pattern;
        }
    }
}

Real castValue(DType from, DType to, Real value) {
    if (to == DType::Bool) {
        return value == 0 ? 0 : 1;
    }
    if (isFloat(to)) {
        return value;
    }
    if (!isFloat(from)) {
        return wrap(to, static_cast<Wide>(value));
    }
    const Real limit = to == DType::Int32 ? 0x1p31L : 0x1p63L;
    return std::isnan(value) ? 0 : std::clamp(std::trunc(value), -limit, limit - 1);
}

TEST_P(Elementwise, CastSaturatesAndTruncates) {
    for (const DType from : kAllDTypes) {
        std::vector<Real> values = specialValues(from);
        if (isFloat(from)) {
            values.insert(values.end(), {0x1p31, -0x1p31, 0x1p31 - 128, 0x1p31 - 0.5, -0x1p31 - 0.5, 0x1p63, -0x1p63});
        }
        const Array specials = vectorOf(from, values);
        const Array x = tabulate(from, {5, std::ssize(values)}, [&](const Sizes& at) { return specials.at(at); });
        for (const DType to : kAllDTypes) {
            const Array expected =
                tabulate(to, x.sizes, [&](const Sizes& at) { return castValue(from, to, x.at(at)); });
            EXPECT_TRUE(matches(run(OpCode::Cast, {x}, {{.dtype = to}}), expected)) << dtypeName(from);
        }
    }
}

TEST_P(Elementwise, FillAndExpandRepeatTheirOperand) {
    for (const DType dtype : kAllDTypes) {
        EXPECT_TRUE(matches(run(OpCode::Fill, {scalar(dtype, 1)}, {{.dtype = dtype, .shape = {3, 23}}}),
                            tabulate(dtype, {3, 23}, [](const Sizes&) { return 1; })));
        for (unsigned pattern = 0; pattern < 8; ++pattern) {
            const Array x = randomArray(dtype, collapse({3, 9, 5}, pattern));
            EXPECT_TRUE(matches(run(OpCode::Expand, {x, randomArray(DType::Bool, {3, 9, 0})}, {{.batchRank = 2}}),
                                tabulate(dtype, {3, 9, x.sizes[2]}, [&](const Sizes& at) { return x.at(at); })));
        }
    }
}

} // namespace
} // namespace opscope::test
