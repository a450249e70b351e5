#include "kernels/tensor/errors.h"
#include "tests/kernels/kernel_harness.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opscope::test {
namespace {

std::int64_t rowOf(Real index, std::int64_t size) {
    return (static_cast<std::int64_t>(index) + size) % size;
}

TEST(Transpose, EveryOrderOfFourAxes) {
    for (const DType dtype : {DType::Float32, DType::Int64, DType::Bool}) {
        for (const Sizes& sizes : {Sizes{2, 3, 4, 5}, Sizes{35, 1, 33, 1}, Sizes{2, 0, 3, 1}}) {
            const Array x = randomArray(dtype, sizes, -999, 999);
            std::array<std::size_t, 4> order{0, 1, 2, 3};
            do {
                RunOptions options;
                std::ranges::copy(order, options.attributes.axes.begin());
                const Sizes result{sizes[order[0]], sizes[order[1]], sizes[order[2]], sizes[order[3]]};
                Sizes source(4);
                const Array expected = tabulate(dtype, result, [&](const Sizes& at) {
                    for (std::size_t axis = 0; axis < 4; ++axis) {
                        source[order[axis]] = at[axis];
                    }
                    return x.at(source);
                });
                EXPECT_TRUE(matches(run(OpCode::Transpose, {x}, options), expected));
            } while (std::ranges::next_permutation(order).found);
        }
    }
}

TEST(Concat, FewAndManyInputsAlongEachAxis) {
    for (const DType dtype : kAllDTypes) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (const Sizes& lengths : {Sizes{1, 4}, Sizes{0, 0}, Sizes{2, 0, 1, 3, 1, 5}}) {
                std::vector<Array> inputs;
                Sizes sizes{2, 3, 2};
                std::int64_t total = 0;
                for (const std::int64_t length : lengths) {
                    total += sizes[axis] = length;
                    inputs.push_back(randomArray(dtype, sizes));
                }
                sizes[axis] = total;
                const Array expected = tabulate(dtype, sizes, [&](Sizes at) {
                    std::size_t input = 0;
                    for (; at[axis] >= lengths[input]; ++input) {
                        at[axis] -= lengths[input];
                    }
                    return inputs[input].at(at);
                });
                EXPECT_TRUE(matches(run(OpCode::Concat, inputs, {{.axis = static_cast<int>(axis)}}), expected));
            }
        }
    }
}

/// The given rows of x along its second axis.
Array someRows(const Array& x, const Sizes& rows) {
    return tabulate(x.dtype, {x.sizes[0], std::ssize(rows), x.sizes[2]},
                    [&](const Sizes& at) { return x.at({at[0], rows[static_cast<std::size_t>(at[1])], at[2]}); });
}

TEST(Slice, ClampsItsBoundsAsPythonDoes) {
    struct Case {
        Real start;
        Real stop;
        Sizes rows;
    };
    const std::vector<Case> cases{{1, 3, {1, 2}}, {-2, 99, {2, 3}}, {-99, -3, {0}}, {3, 1, {}}, {9, 12, {}}};
    for (const DType dtype : kAllDTypes) {
        const Array x = randomArray(dtype, {2, 4, 3});
        for (const DType boundDType : kIntegers) {
            for (const auto& [start, stop, rows] : cases) {
                const Array expected = someRows(x, rows);
                EXPECT_TRUE(matches(run(OpCode::Slice, {x, scalar(boundDType, start), scalar(boundDType, stop)},
                                        {{.axis = 1}, expected.sizes}),
                                    expected));
            }
        }
    }
}

TEST(Mask, KeepsTheChosenRows) {
    for (const DType dtype : kAllDTypes) {
        for (const Sizes& rows : {Sizes{}, Sizes{0}, Sizes{1, 2, 4}, Sizes{0, 1, 2, 3, 4}}) {
            const Array keep =
                tabulate(DType::Bool, {5}, [&](const Sizes& at) { return std::ranges::count(rows, at[0]); });
            for (const std::int64_t width : {1, 7}) {
                const Array x = randomArray(dtype, {2, 5, width});
                const Array expected = someRows(x, rows);
                EXPECT_TRUE(matches(run(OpCode::Mask, {x, keep}, {{.axis = 1}, expected.sizes}), expected));
            }
        }
    }
}

TEST(Gather, TakesIndicesOfAnyRankFromEitherEnd) {
    for (const DType dtype : kAllDTypes) {
        for (const DType indexDType : kIntegers) {
            for (const Sizes& indexSizes : {Sizes{}, Sizes{0}, Sizes{4, 3}}) {
                for (const std::int64_t width : {0, 1, 3, 9}) {
                    const Array x = randomArray(dtype, {5, width});
                    const Array i = randomArray(indexDType, indexSizes, -5, 4);
                    Sizes sizes = indexSizes;
                    sizes.push_back(width);
                    const Array expected = tabulate(dtype, sizes, [&](const Sizes& at) {
                        return x.at({rowOf(i.at({at.begin(), at.end() - 1}), 5), at.back()});
                    });
                    EXPECT_TRUE(matches(run(OpCode::Gather, {x, i}), expected));
                }
            }
        }
    }
}

TEST(Gather, BroadcastsBatchAxes) {
    const std::vector<std::array<Sizes, 2>> cases{{{{2, 3, 5, 2}, {2, 3, 4}}},
                                                  {{{1, 1, 5, 2}, {2, 3, 4}}},
                                                  {{{2, 1, 5, 2}, {1, 3, 4}}},
                                                  {{{2, 3, 5, 2}, {1, 1, 4}}}};
    for (const auto& sizes : cases) {
        const Array x = randomArray(DType::Float64, sizes[0]);
        const Array i = randomArray(DType::Int32, sizes[1], -5, 4);
        const Array expected = tabulate(x.dtype, {2, 3, 4, 2}, [&](const Sizes& at) {
            return x.at({at[0], at[1], rowOf(i.at({at[0], at[1], at[2]}), 5), at[3]});
        });
        EXPECT_TRUE(matches(run(OpCode::Gather, {x, i}, {{.batchRank = 2}}), expected));
    }
}

TEST(Update, ReplacesOneRowWithABroadcastValue) {
    for (const DType dtype : kAllDTypes) {
        for (const Sizes& valueSizes : {Sizes{}, Sizes{3}, Sizes{2, 1}, Sizes{2, 3}}) {
            const Array x = randomArray(dtype, {4, 2, 3});
            const Array v = randomArray(dtype, valueSizes);
            const Array expected =
                tabulate(dtype, x.sizes, [&](const Sizes& at) { return (at[0] == 1 ? v : x).at(at); });
            EXPECT_TRUE(matches(run(OpCode::Update, {x, scalar(DType::Int32, 1), v}), expected));
            EXPECT_TRUE(matches(run(OpCode::Update, {x, scalar(DType::Int64, -3), v}, {.inPlace = 0}), expected));
        }
    }
}

TEST(Update, BroadcastsBatchAxes) {
    for (unsigned pattern = 1; pattern < 8; ++pattern) {
        const auto batchOf = [&](unsigned operand) { return ((pattern >> operand) & 1U) != 0 ? 6 : 1; };
        const Array x = randomArray(DType::Float32, {batchOf(0), 4, 2, 3});
        const Array i = randomArray(DType::Int32, {batchOf(1)}, -4, 3);
        const Array v = randomArray(DType::Float32, {batchOf(2), 3});
        const Array expected = tabulate(x.dtype, {6, 4, 2, 3}, [&](const Sizes& at) {
            return at[1] == rowOf(i.at({at[0]}), 4) ? v.at({at[0], at[3]}) : x.at(at);
        });
        EXPECT_TRUE(matches(run(OpCode::Update, {x, i, v}, {{.batchRank = 1}}), expected)) << pattern;
    }
}

TEST(Indices, OutOfRangeIsAnErrorThatGivesIndexAndSize) {
    for (const Sizes& sizes : {Sizes{4}, Sizes{4, 0}, Sizes{0, 2}}) {
        const Array x = randomArray(DType::Float32, sizes);
        for (const std::int64_t index : {std::int64_t{4}, std::int64_t{-5}, std::numeric_limits<std::int64_t>::min()}) {
            const Array i = scalar(DType::Int64, index);
            const auto isError = testing::ThrowsMessage<KernelError>(
                testing::AllOf(testing::HasSubstr("index " + std::to_string(index)),
                               testing::EndsWith("size " + std::to_string(sizes[0]))));
            EXPECT_THAT([&] { run(OpCode::Gather, {x, i}); }, isError);
            EXPECT_THAT([&] { run(OpCode::Update, {x, i, scalar(x.dtype, 1)}); }, isError);
        }
    }
}

TEST(Sources, UniformIsTheTopBitsOfSplitMix64) {
    // The generator's first outputs from the seed 0.
    constexpr std::array<std::uint64_t, 3> kOutputs{0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F};
    for (const DType dtype : kFloats) {
        const unsigned bits = dtype == DType::Float32 ? 24 : 53;
        const Array expected = tabulate(dtype, {3}, [&](const Sizes& at) {
            return static_cast<Real>(kOutputs[static_cast<std::size_t>(at[0])] >> (64 - bits)) / (1ULL << bits);
        });
        EXPECT_TRUE(matches(run(OpCode::Uniform, {}, {{.dtype = dtype, .shape = {3}}}), expected));
        // A seed of one increment is the same sequence, one step on.
        EXPECT_TRUE(matches(run(OpCode::Uniform, {}, {{.dtype = dtype, .seed = 0x9E3779B97F4A7C15}}),
                            scalar(dtype, expected.values[1])));
    }
}

TEST(Sources, ArangeAndLen) {
    for (const DType dtype : kNumbers) {
        if (accepts(opDef(OpCode::Arange).input(0).accepted, dtype)) {
            EXPECT_TRUE(matches(run(OpCode::Arange, {scalar(dtype, 3)}, {{.shape = {3}}}), vectorOf(dtype, {0, 1, 2})));
            EXPECT_TRUE(matches(run(OpCode::Arange, {scalar(dtype, 0)}, {{.shape = {0}}}), vectorOf(dtype, {})));
        }
        EXPECT_TRUE(matches(run(OpCode::Len, {randomArray(dtype, {0, 7})}, {{.axis = 1}}), scalar(DType::Int32, 7)));
    }
}

} // namespace
} // namespace opscope::test
