#include "engine/devices/cuda/blas.h"

#include <gtest/gtest.h>

namespace opscope::cuda {
namespace {

TEST(MatrixProducts, VectorsAreOneRowOrOneColumn) {
    EXPECT_EQ(asMatrixProducts({3}, {3}, {}), (MatrixProducts{1, 3, 1, 1, 3, 3}));
    EXPECT_EQ(asMatrixProducts({3}, {3, 4}, {4}), (MatrixProducts{1, 3, 4, 1, 3, 12}));
    EXPECT_EQ(asMatrixProducts({2, 3}, {3}, {2}), (MatrixProducts{2, 3, 1, 1, 6, 3}));
}

TEST(MatrixProducts, BatchesStepOrStandStill) {
    EXPECT_EQ(asMatrixProducts({7, 5, 2, 3}, {7, 5, 3, 4}, {7, 5, 2, 4}), (MatrixProducts{2, 3, 4, 35, 6, 12}));
    EXPECT_EQ(asMatrixProducts({1, 2, 3}, {5, 3, 4}, {5, 2, 4}), (MatrixProducts{2, 3, 4, 5, 0, 12}));
    EXPECT_EQ(asMatrixProducts({3}, {5, 3, 4}, {5, 4}), (MatrixProducts{1, 3, 4, 5, 0, 12}));
}

TEST(MatrixProducts, ASharedRightOperandMakesOneTallProduct) {
    EXPECT_EQ(asMatrixProducts({5, 2, 3}, {3, 4}, {5, 2, 4}), (MatrixProducts{10, 3, 4, 1, 30, 12}));
}

TEST(MatrixProducts, LeavesTheRestToOurOwnKernel) {
    EXPECT_FALSE(asMatrixProducts({2, 0}, {0, 4}, {2, 4}));
    EXPECT_FALSE(asMatrixProducts({0, 3}, {3, 4}, {0, 4}));
    EXPECT_FALSE(asMatrixProducts({5, 1, 2, 3}, {1, 5, 3, 4}, {5, 5, 2, 4}));
    EXPECT_FALSE(asMatrixProducts({5, 2, 3}, {7, 5, 3, 4}, {7, 5, 2, 4}));
    EXPECT_FALSE(asMatrixProducts({std::int64_t{1} << 31}, {std::int64_t{1} << 31}, {}));
}

} // namespace
} // namespace opscope::cuda
