#pragma once

#include "kernels/ops/op_table.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

namespace opscope::test {

/// Holds every value of every dtype exactly, so one plain reference serves them all.
using Real = long double;
using Sizes = std::vector<std::int64_t>;

inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr std::array kFloats{DType::Float32, DType::Float64};
inline constexpr std::array kIntegers{DType::Int32, DType::Int64};
inline constexpr std::array kNumbers{DType::Float32, DType::Float64, DType::Int32, DType::Int64};
inline constexpr std::array kAllDTypes{DType::Float32, DType::Float64, DType::Int32, DType::Int64, DType::Bool};

struct Array {
    DType dtype;
    Sizes sizes;
    std::vector<Real> values;

    /// Broadcasts: `index` may have further axes in front, and is ignored on axes of size 1.
    Real at(const Sizes& index) const;
};

TensorType typeOf(DType dtype, const Sizes& sizes);
Array scalar(DType dtype, Real value);
Array vectorOf(DType dtype, std::vector<Real> values);
Array tabulate(DType dtype, const Sizes& sizes, const std::function<Real(const Sizes&)>& valueAt);
/// Small whole numbers, whose sums and products are exact in any order. Each call gives others.
Array randomArray(DType dtype, const Sizes& sizes, int low = -9, int high = 9);
/// Floats from `low` to `high` with all their digits.
Array randomFloats(DType dtype, const Sizes& sizes, double low, double high);
/// Zeros, ones, the limits of the dtype, and for floats NaN, infinities and denormals.
std::vector<Real> specialValues(DType dtype);
/// The nearest value of a float dtype.
Real roundTo(DType dtype, Real value);

struct RunOptions {
    OpAttributes attributes;
    /// For the ops whose output size depends on data.
    std::optional<Sizes> outputSizes;
    /// The input whose buffer is also the output.
    std::optional<std::size_t> inPlace;
};

/// Runs an op's host kernel on buffers that have only element alignment, and fails the test if it writes elsewhere.
Array run(OpCode op, const std::vector<Array>& inputs, const RunOptions& options = {});

/// With no `ulps` allowed, the signs of zeros count too.
testing::AssertionResult matches(const Array& actual, const Array& expected, int ulps = 0);

std::string describeArray(const Array& array);

/// Runs a test once with each instruction set that this processor has and the kernels are built for.
class EachTarget : public testing::TestWithParam<std::int64_t> {
public:
    static std::vector<std::int64_t> targets();
    static std::string name(const testing::TestParamInfo<std::int64_t>& info);

protected:
    void SetUp() override;
    void TearDown() override;
};

} // namespace opscope::test
