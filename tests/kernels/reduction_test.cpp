#include "tests/kernels/kernel_harness.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace opscope::test {
namespace {

using Reductions = EachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Reductions, testing::ValuesIn(EachTarget::targets()), EachTarget::name);

using Line = std::vector<Real>;

Real sumOf(const Line& line) {
    return std::accumulate(line.begin(), line.end(), Real{0});
}

Real stdOf(Line line) {
    const Real mean = sumOf(line) / std::ssize(line);
    for (Real& value : line) {
        value = (value - mean) * (value - mean);
    }
    return std::sqrt(sumOf(line) / std::ssize(line));
}

Line::const_iterator extremeOf(const Line& line, bool isMin) {
    const auto firstNaN = std::ranges::find_if(line, [](Real value) { return std::isnan(value); });
    if (firstNaN != line.end()) {
        return firstNaN;
    }
    return isMin ? std::ranges::min_element(line) : std::ranges::max_element(line);
}

Line applyToLine(OpCode op, Line line) {
    switch (op) {
    case OpCode::Sum:
        return {sumOf(line)};
    case OpCode::Mean:
        return {sumOf(line) / std::ssize(line)};
    case OpCode::Std:
        return {stdOf(line)};
    case OpCode::Min:
    case OpCode::Max:
        return {*extremeOf(line, op == OpCode::Min)};
    case OpCode::ArgMin:
    case OpCode::ArgMax:
        return {static_cast<Real>(extremeOf(line, op == OpCode::ArgMin) - line.cbegin())};
    case OpCode::CumSum:
        std::partial_sum(line.begin(), line.end(), line.begin());
        return line;
    default:
        std::ranges::sort(line, [](Real a, Real b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
        return line;
    }
}

/// Applies `op` along the middle axis of `x`, which has three.
testing::AssertionResult matchesReference(OpCode op, const Array& x, int ulps = 0) {
    const Array lines = tabulate(x.dtype, {x.sizes[0], x.sizes[2], x.sizes[1]}, [&](const Sizes& at) {
        return x.values[static_cast<std::size_t>((((at[0] * x.sizes[1]) + at[2]) * x.sizes[2]) + at[1])];
    });
    std::vector<Line> results;
    for (std::int64_t line = 0; line < x.sizes[0] * x.sizes[2]; ++line) {
        const auto start = lines.values.begin() + line * x.sizes[1];
        results.push_back(applyToLine(op, Line(start, start + x.sizes[1])));
    }
    const OpKind kind = opDef(op).kind;
    const Sizes sizes = kind == OpKind::AlongAxis ? x.sizes : Sizes{x.sizes[0], x.sizes[2]};
    const Array expected = tabulate(kind == OpKind::ArgReduction ? DType::Int32 : x.dtype, sizes, [&](const Sizes& at) {
        const Line& result = results[static_cast<std::size_t>((at[0] * x.sizes[2]) + at.back())];
        return result[kind == OpKind::AlongAxis ? static_cast<std::size_t>(at[1]) : 0];
    });
    return matches(run(op, {x}, {{.axis = 1}}), expected, ulps)
           << " in " << opDef(op).name << " of " << describeArray(x);
}

using enum OpCode;
constexpr std::array kOrderOps{Min, Max, ArgMin, ArgMax, Sort};

std::vector<Sizes> lineShapes() {
    std::vector<Sizes> shapes{{2, 5, 3}, {1, 200, 3}, {2, 70, 19}, {1, 19, 530},
                              {2, 1, 9}, {0, 3, 2},   {2, 3, 0},   {70, 5, 1}};
    for (const std::int64_t length : {1, 2, 3, 4, 7, 8, 9, 16, 31, 64, 77, 129, 512, 513, 1100}) {
        shapes.push_back({2, length, 1});
    }
    return shapes;
}

TEST_P(Reductions, EveryOpAndDTypeAlongRowsAndColumns) {
    for (const DType dtype : kAllDTypes) {
        for (const Sizes& sizes : lineShapes()) {
            const Array x = randomArray(dtype, sizes, -300, 300);
            for (const OpCode op : {Sum, Mean, Std, Min, Max, ArgMin, ArgMax, CumSum, Sort}) {
                if (accepts(opDef(op).input(0).accepted, dtype)) {
                    EXPECT_TRUE(matchesReference(op, x, op == Std ? 4 : 0));
                }
            }
        }
    }
}

TEST_P(Reductions, NaNAndInfinitiesAnywhereInALine) {
    for (const DType dtype : kFloats) {
        for (const Real special : {kNaN, -kNaN, kInfinity, -kInfinity}) {
            for (const std::int64_t length : {3, 19, 75, 600}) {
                // Line k has the value at about k ninths of its length, and the first line has it twice.
                const auto valueAt = [&](std::int64_t line, std::int64_t i) {
                    const bool isSpecial = i == line * (length - 1) / 9 || (line == 0 && i == length - 1);
                    return isSpecial ? special : static_cast<Real>((i * 7) % 11);
                };
                const Array rows =
                    tabulate(dtype, {10, length, 1}, [&](const Sizes& at) { return valueAt(at[0], at[1]); });
                const Array columns =
                    tabulate(dtype, {1, length, 10}, [&](const Sizes& at) { return valueAt(at[2], at[1]); });
                for (const OpCode op : {Min, Max, ArgMin, ArgMax, Sum, Std}) {
                    EXPECT_TRUE(matchesReference(op, rows));
                    EXPECT_TRUE(matchesReference(op, columns));
                }
            }
        }
    }
}

TEST_P(Reductions, TheLimitsOfEachDTypeAreOrdered) {
    for (const DType dtype : kAllDTypes) {
        Line values = specialValues(dtype);
        std::erase(values, 0); // the order of the two zeros is not defined
        const Array x = tabulate(dtype, {1, 300, 1}, [&](const Sizes& at) {
            return values[static_cast<std::size_t>(at[1]) % values.size()];
        });
        for (const OpCode op : kOrderOps) {
            EXPECT_TRUE(matchesReference(op, x));
        }
    }
}

TEST_P(Reductions, NothingSumsToZeroAndHasNoMean) {
    for (const OpCode op : {Sum, Mean, Std, CumSum, Sort}) {
        EXPECT_TRUE(matchesReference(op, randomArray(DType::Float32, {2, 0, 3})));
    }
    EXPECT_TRUE(matchesReference(Sum, randomArray(DType::Int64, {2, 0, 1})));
}

TEST_P(Reductions, SeveralAxesOrNone) {
    const Array x{DType::Float32, {2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}};
    EXPECT_TRUE(matches(run(Sum, {x}, {{.axis = 0, .axisCount = 3}}), scalar(x.dtype, 36)));
    EXPECT_TRUE(matches(run(Max, {x}, {{.axis = 1, .axisCount = 2, .keepDims = true}}), {x.dtype, {2, 1, 1}, {4, 8}}));
    EXPECT_TRUE(matches(run(Mean, {x}, {{.axis = 1, .axisCount = 0}}), x));
    EXPECT_TRUE(matches(run(Std, {scalar(x.dtype, 5)}, {{.axisCount = 0}}), scalar(x.dtype, 0)));
}

TEST_P(Reductions, IntegerSumsWrap) {
    const Array x = vectorOf(DType::Int32, Line(18, 0x1p30));
    EXPECT_TRUE(matches(run(Sum, {x}), scalar(x.dtype, -0x1p31)));
    EXPECT_EQ(run(CumSum, {x}).values.back(), -0x1p31);
}

/// Added one by one in float32, these would be thousands of ULP out.
TEST_P(Reductions, LongSumsDoNotDrift) {
    for (const Sizes& sizes : {Sizes{1, 200'001, 1}, Sizes{1, 100'001, 2}}) {
        const Array x = randomFloats(DType::Float32, sizes, 0.1, 0.1001);
        EXPECT_TRUE(matchesReference(Sum, x, 4));
        EXPECT_TRUE(matchesReference(CumSum, x, 1));
    }
}

TEST_P(Reductions, StdDoesNotCancelAroundALargeMean) {
    for (const Sizes& sizes : {Sizes{3, 4096, 1}, Sizes{1, 4096, 9}}) {
        EXPECT_TRUE(matchesReference(Std, randomFloats(DType::Float32, sizes, 1000, 1001), 16));
    }
}

} // namespace
} // namespace opscope::test
