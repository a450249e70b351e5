#include "tests/kernels/kernel_harness.h"

#include <algorithm>

namespace opscope::test {
namespace {

using Products = EachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Products, testing::ValuesIn(EachTarget::targets()), EachTarget::name);

/// Both operands have at least two axes.
Array referenceProduct(const Array& a, const Array& b, const Sizes& sizes) {
    return tabulate(a.dtype, sizes, [&](const Sizes& at) {
        Sizes left = at;
        Sizes right = at;
        Real total = 0;
        for (std::int64_t k = 0; k < a.sizes.back(); ++k) {
            left.back() = right[at.size() - 2] = k;
            total += a.at(left) * b.at(right);
        }
        return total;
    });
}

TEST_P(Products, MatMulOfMatricesAndBroadcastBatches) {
    const std::vector<std::array<Sizes, 3>> cases{
        {{{3, 3}, {3, 3}, {3, 3}}},
        {{{2, 5}, {5, 29}, {2, 29}}},
        {{{33, 17}, {17, 21}, {33, 21}}},
        {{{1, 70}, {70, 45}, {1, 45}}},
        {{{5, 1000}, {1000, 1}, {5, 1}}},
        {{{2, 0}, {0, 3}, {2, 3}}},
        {{{0, 2}, {2, 3}, {0, 3}}},
        {{{7, 2, 3}, {3, 4}, {7, 2, 4}}},
        {{{2, 3}, {7, 3, 4}, {7, 2, 4}}},
        {{{3, 14, 15}, {3, 15, 16}, {3, 14, 16}}},
        {{{2, 1, 2, 3}, {4, 3, 2}, {2, 4, 2, 2}}},
        {{{4, 2, 3}, {2, 1, 3, 2}, {2, 4, 2, 2}}},
        {{{2, 2, 5}, {2, 5, 513}, {2, 2, 513}}},
        {{{0, 2, 3}, {1, 3, 2}, {0, 2, 2}}},
    };
    for (const DType dtype : kFloats) {
        for (const auto& [left, right, result] : cases) {
            const Array a = randomArray(dtype, left, 1, 9);
            const Array b = randomArray(dtype, right);
            EXPECT_TRUE(matches(run(OpCode::MatMul, {a, b}), referenceProduct(a, b, result)));
        }
    }
}

TEST_P(Products, MatMulDropsTheAxisOfAVector) {
    const Array v = vectorOf(DType::Float32, {1, 2});
    const Array batch{v.dtype, {2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}};
    EXPECT_TRUE(matches(run(OpCode::MatMul, {v, v}), scalar(v.dtype, 5)));
    EXPECT_TRUE(matches(run(OpCode::MatMul, {batch, v}), {v.dtype, {2, 2}, {5, 11, 17, 23}}));
    EXPECT_TRUE(matches(run(OpCode::MatMul, {v, batch}), {v.dtype, {2, 2}, {7, 10, 19, 22}}));
}

/// With a[i][k] = i + k and b[k][j] = j, the product has a closed form.
TEST_P(Products, MatMulInTiles) {
    constexpr std::int64_t kDepth = 9;
    const Array a = tabulate(DType::Float32, {129, kDepth}, [](const Sizes& at) { return at[0] + at[1]; });
    const Array b = tabulate(DType::Float32, {kDepth, 515}, [](const Sizes& at) { return at[1]; });
    EXPECT_TRUE(matches(run(OpCode::MatMul, {a, b}), tabulate(a.dtype, {129, 515}, [](const Sizes& at) {
                            return at[1] * ((kDepth * at[0]) + (kDepth * (kDepth - 1) / 2));
                        })));
}

TEST_P(Products, ALongDotProductDoesNotDrift) {
    const Array v = randomFloats(DType::Float32, {200'001}, 0.1, 0.1001);
    Real total = 0;
    for (const Real value : v.values) {
        total += value * value;
    }
    EXPECT_TRUE(matches(run(OpCode::MatMul, {v, v}), scalar(v.dtype, total), 8));
}

/// x has four axes.
Array referenceConvolution(const Array& x, const Array& w, std::int64_t stride, bool same) {
    Sizes sizes{x.sizes[0], 0, 0, w.sizes[3]};
    Sizes padding(3);
    for (std::size_t axis = 1; axis <= 2; ++axis) {
        const std::int64_t window = w.sizes[axis - 1];
        const std::int64_t overhang = x.sizes[axis] % stride == 0 ? stride : x.sizes[axis] % stride;
        const std::int64_t total = same ? std::max<std::int64_t>(window - overhang, 0) : 0;
        padding[axis] = total / 2;
        sizes[axis] = ((x.sizes[axis] + total - window) / stride) + 1;
    }
    return tabulate(x.dtype, sizes, [&](const Sizes& at) {
        Real total = 0;
        Sizes pixel = at;
        Sizes weight(4, at[3]);
        for (std::int64_t term = 0; term < w.sizes[0] * w.sizes[1] * w.sizes[2]; ++term) {
            weight[0] = term / w.sizes[2] / w.sizes[1];
            weight[1] = term / w.sizes[2] % w.sizes[1];
            weight[2] = pixel[3] = term % w.sizes[2];
            pixel[1] = (at[1] * stride) + weight[0] - padding[1];
            pixel[2] = (at[2] * stride) + weight[1] - padding[2];
            if (pixel[1] >= 0 && pixel[1] < x.sizes[1] && pixel[2] >= 0 && pixel[2] < x.sizes[2]) {
                total += x.at(pixel) * w.at(weight);
            }
        }
        return total;
    });
}

TEST_P(Products, Conv2dWithEachStrideAndPadding) {
    const std::vector<std::array<Sizes, 2>> cases{
        {{{2, 5, 6, 3}, {3, 3, 3, 4}}}, {{{1, 7, 4, 1}, {2, 4, 1, 1}}}, {{{2, 4, 4, 2}, {1, 1, 2, 9}}},
        {{{0, 4, 4, 2}, {3, 3, 2, 2}}}, {{{1, 4, 4, 0}, {3, 3, 0, 2}}}, {{{3, 7, 6, 24}, {3, 3, 24, 2}}},
    };
    for (const DType dtype : kFloats) {
        for (const auto& [image, filters] : cases) {
            const Array x = randomArray(dtype, image, 1, 9);
            const Array w = randomArray(dtype, filters, 1, 9);
            for (const std::int64_t stride : {1, 2, 3}) {
                for (const bool same : {false, true}) {
                    EXPECT_TRUE(matches(run(OpCode::Conv2d, {x, w}, {{.samePadding = same, .stride = stride}}),
                                        referenceConvolution(x, w, stride, same)));
                }
            }
        }
    }
}

TEST_P(Products, Conv2dOfOneImageSmallerThanItsWindow) {
    const Array x{DType::Float32, {1, 2, 1}, {1, 10}};
    const Array w{DType::Float32, {1, 4, 1, 1}, {1, 2, 3, 4}};
    EXPECT_TRUE(matches(run(OpCode::Conv2d, {x, w}, {{.samePadding = true}}), {x.dtype, {1, 2, 1}, {32, 21}}));
}

} // namespace
} // namespace opscope::test
