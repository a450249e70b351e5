#include "kernels/device/device_ops.h"
#include "tests/device_kernels/device_harness.h"

namespace opscope::test {
namespace {

using enum DType;

constexpr Comparison kMiddleAxis{.attributes = {.axis = 1}, .unaligned = 0};

/// Lines along axis 1 for each team, in one stage and in two, next to each other and apart. The last are
/// empty.
const std::vector<Sizes> kLines{{1, 1, 1},    {700, 3, 1},  {9, 17, 1},      {3, 1000, 1},  {9, 1025, 1}, {2, 333, 3},
                                {2, 5000, 3}, {3, 37, 130}, {1, 140'001, 1}, {2, 4001, 17}, {0, 5, 2},    {2, 0, 3}};

/// Puts NaN, or else the dtype's extremes, in a few places.
Array withExtremes(Array array) {
    const std::vector<Real> special = specialValues(array.dtype);
    for (std::size_t i = 1; i < array.values.size(); i = (i * 3) + 1) {
        array.values[array.values.size() - i] = isFloat(array.dtype) ? kNaN : special[special.size() - 1 - (i % 2)];
    }
    return array;
}

TEST_P(DeviceKernels, SumsAndMeansOfWholeNumbersAreExact) {
    for (const Sizes& sizes : kLines) {
        for (const OpCode op : {OpCode::Sum, OpCode::Mean}) {
            for (const DType dtype : dtypesFor(op, {Float32, Int32}, {Float32})) {
                EXPECT_TRUE(agrees(op, {randomArray(dtype, sizes)}, kMiddleAxis));
                EXPECT_TRUE(agrees(op, {withExtremes(randomArray(dtype, sizes))}, kMiddleAxis));
            }
        }
    }
    for (const int axisCount : {0, 2, 3}) {
        EXPECT_TRUE(agrees(OpCode::Sum, {randomArray(Float32, {4, 5, 6})}, {.attributes = {.axisCount = axisCount}}));
    }
}

TEST_P(DeviceKernels, LongSumsStayAccurate) {
    // One float32 total that took these in turn would be out by 1%.
    constexpr std::int64_t kLength = 1 << 20;
    const Real tenth = roundTo(Float32, 0.1L);
    const Array tenths{Float32, {kLength}, std::vector(kLength, tenth)};
    EXPECT_TRUE(matches(runOnDevice(OpCode::Sum, {tenths}).output, scalar(Float32, tenth * kLength), 8));
    EXPECT_TRUE(agrees(OpCode::CumSum, {tenths}, {.ulps = 16}));
}

TEST_P(DeviceKernels, StdTakesTwoPasses) {
    for (const DType dtype : dtypesFor(OpCode::Std, {Float32}, {Float32})) {
        for (const Sizes& sizes : kLines) {
            // So far from 0 that a sum of squares would lose most of its digits.
            EXPECT_TRUE(
                agrees(OpCode::Std, {randomArray(dtype, sizes, 90, 110)}, {.attributes = {.axis = 1}, .ulps = 16}));
        }
    }
}

TEST_P(DeviceKernels, ExtremesAndTheirFirstPositions) {
    const auto check = [&](OpCode op, const std::vector<DType>& onProcessor, const std::vector<DType>& onGpu) {
        for (const DType dtype : dtypesFor(op, onProcessor, onGpu)) {
            for (const Sizes& sizes : std::span(kLines).first(kLines.size() - 1)) {
                EXPECT_TRUE(agrees(op, {randomArray(dtype, sizes, -3000, 3000)}, kMiddleAxis));
                EXPECT_TRUE(agrees(op, {randomArray(dtype, sizes, 1, 3)}, kMiddleAxis));
                EXPECT_TRUE(agrees(op, {withExtremes(randomArray(dtype, sizes, -9, -1))}, kMiddleAxis));
            }
        }
    };
    check(OpCode::Min, {Bool}, {});
    check(OpCode::Max, {}, {Float32});
    check(OpCode::ArgMin, {}, {Float32});
    check(OpCode::ArgMax, {Int64}, {});
}

TEST_P(DeviceKernels, AnEmptyLineHasNoExtreme) {
    const TensorType x{Float32, {0}};
    const std::array operands{&x};
    const DeviceProgram program = device::planOp({OpCode::Min, {}, operands, {Float32, {}}}, traits());
    EXPECT_EQ(execute(program, {vectorOf(Float32, {}), scalar(Float32, 0)}).fault,
              "an empty axis has no smallest or largest element");
}

TEST_P(DeviceKernels, CumSumCarriesAcrossSegments) {
    for (const DType dtype : dtypesFor(OpCode::CumSum, {Float32, Int32}, {Float32})) {
        for (const Sizes& sizes : kLines) {
            EXPECT_TRUE(agrees(OpCode::CumSum, {randomArray(dtype, sizes)}, kMiddleAxis));
            EXPECT_TRUE(agrees(OpCode::CumSum, {withExtremes(randomArray(dtype, sizes))}, kMiddleAxis));
        }
        EXPECT_TRUE(agrees(OpCode::CumSum, {vectorOf(dtype, {-0.0L, -0.0L, 1})}));
    }
}

TEST_P(DeviceKernels, CumSumNeedsNoFloat64) {
    // The prelude then declares no f64, so a kernel that used it would not compile.
    planWithoutFloat64();
    const std::int64_t length = traits().runsOnCpu ? 5000 : 50;
    EXPECT_TRUE(agrees(OpCode::CumSum, {randomArray(Float32, {length})}));
}

TEST_P(DeviceKernels, SortTakesAnyLengthAndPutsNaNLast) {
    for (const DType dtype : dtypesFor(OpCode::Sort, {Float64}, {Float32})) {
        for (const Sizes& sizes : kLines) {
            EXPECT_TRUE(agrees(OpCode::Sort, {withExtremes(randomArray(dtype, sizes, -500, 500))}, kMiddleAxis));
        }
        for (const std::int64_t length : {32, 33, 128, 129, 256, 257}) {
            EXPECT_TRUE(agrees(OpCode::Sort, {randomArray(dtype, {length})}));
        }
        EXPECT_TRUE(agrees(OpCode::Sort, {vectorOf(dtype, specialValues(dtype))}));
    }
}

TEST_P(DeviceKernels, MatMulBroadcastsItsBatches) {
    const std::vector<std::pair<Sizes, Sizes>> shapes{
        {{3, 5}, {5, 2}},         {{3001}, {3001}},   {{37, 301}, {301}},   {{301}, {301, 37}},
        {{67, 531}, {531, 131}},  {{16, 1}, {1, 16}}, {{5, 7, 9}, {9, 19}}, {{2, 1, 17, 9}, {3, 9, 33}},
        {{4, 2, 40}, {4, 40, 3}}, {{3, 0}, {0, 4}},   {{0, 3}, {3, 4}}};
    for (const DType dtype : dtypesFor(OpCode::MatMul, {Float32}, {Float64})) {
        for (const auto& [a, b] : shapes) {
            EXPECT_TRUE(agrees(OpCode::MatMul, {randomArray(dtype, a, 1, 9), randomArray(dtype, b)}, {.unaligned = 1}));
        }
    }
}

TEST_P(DeviceKernels, Conv2dPadsAndStrides) {
    const std::vector<std::pair<Sizes, Sizes>> shapes{{{9, 8, 3}, {3, 2, 3, 5}},
                                                      {{2, 31, 29, 2}, {4, 3, 2, 16}},
                                                      {{6, 5, 5, 1}, {5, 5, 1, 1}},
                                                      {{4, 4, 0}, {2, 2, 0, 3}}};
    for (const DType dtype : dtypesFor(OpCode::Conv2d, {Float64}, {Float32})) {
        for (const auto& [x, w] : shapes) {
            for (const bool samePadding : {false, true}) {
                for (const std::int64_t stride : {1, 3}) {
                    EXPECT_TRUE(agrees(OpCode::Conv2d, {randomArray(dtype, x, 1, 9), randomArray(dtype, w)},
                                       {.attributes = {.samePadding = samePadding, .stride = stride}}));
                }
            }
        }
    }
}

} // namespace
} // namespace opscope::test
