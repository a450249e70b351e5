#include "tests/kernels/kernel_harness.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace opscope::test {
namespace {

std::mt19937_64& generator() {
    static std::mt19937_64 engine(1); // NOLINT(bugprone-random-generator-seed): tests must repeat
    return engine;
}

/// Memory for a tensor between two guards. It starts as all ones, which is NaN as a float.
class GuardedBuffer {
public:
    explicit GuardedBuffer(const TensorType& type)
        : m_type(type), m_guardBytes(65 * elementBytes(type.dtype)),
          m_bytes(static_cast<std::size_t>(type.bytes() + (2 * m_guardBytes)), kUnwritten) {}

    void* data() { return m_type.bytes() == 0 ? nullptr : m_bytes.data() + m_guardBytes; }

    void store(const std::vector<Real>& values) {
        visitDType(m_type.dtype, [&]<class T>(T) { std::copy(values.begin(), values.end(), static_cast<T*>(data())); });
    }

    Array load() {
        const auto isUnwritten = [](std::uint8_t byte) { return byte == kUnwritten; };
        EXPECT_TRUE(std::all_of(m_bytes.begin(), m_bytes.begin() + m_guardBytes, isUnwritten));
        EXPECT_TRUE(std::all_of(m_bytes.end() - m_guardBytes, m_bytes.end(), isUnwritten));
        Array array{m_type.dtype, {}, {}};
        for (const Dim dim : m_type.shape) {
            array.sizes.push_back(dim.size);
        }
        visitDType(m_type.dtype, [&]<class T>(T) {
            array.values.assign(static_cast<T*>(data()), static_cast<T*>(data()) + m_type.shape.count());
        });
        return array;
    }

private:
    static constexpr std::uint8_t kUnwritten = 0xFF;

    TensorType m_type;
    std::int64_t m_guardBytes;
    std::vector<std::uint8_t> m_bytes;
};

Array drawArray(DType dtype, const Sizes& sizes, const std::function<Real()>& draw) {
    Array array{dtype, sizes, std::vector<Real>(static_cast<std::size_t>(typeOf(dtype, sizes).shape.count()))};
    std::ranges::generate(array.values, draw);
    return array;
}

template <class T>
Real spacingAt(Real value) {
    using Limits = std::numeric_limits<T>;
    const int exponent = std::ilogb(std::max<Real>(std::abs(value), Limits::min()));
    return std::ldexp(Real{Limits::epsilon()}, exponent);
}

bool isClose(DType dtype, Real actual, Real expected, int ulps) {
    const Real rounded = roundTo(dtype, expected);
    if (std::isnan(rounded)) {
        return std::isnan(actual);
    }
    if (ulps == 0 || !isFloat(dtype) || std::isinf(rounded) || expected == 0) {
        return actual == rounded && (!isFloat(dtype) || std::signbit(actual) == std::signbit(rounded));
    }
    const Real spacing = dtype == DType::Float32 ? spacingAt<float>(expected) : spacingAt<double>(expected);
    return std::abs(actual - expected) <= ulps * spacing;
}

} // namespace

TensorType typeOf(DType dtype, const Sizes& sizes) {
    TensorType type{dtype, {}};
    for (const std::int64_t size : sizes) {
        type.shape.append(Dim{size});
    }
    return type;
}

Real Array::at(const Sizes& index) const {
    std::int64_t position = 0;
    const std::int64_t* entry = index.data() + (index.size() - sizes.size());
    for (const std::int64_t size : sizes) {
        position = (position * size) + (size == 1 ? 0 : *entry);
        ++entry;
    }
    return values.at(static_cast<std::size_t>(position));
}

Array scalar(DType dtype, Real value) {
    return {dtype, {}, {roundTo(dtype, value)}};
}

Array vectorOf(DType dtype, std::vector<Real> values) {
    for (Real& value : values) {
        value = roundTo(dtype, value);
    }
    const auto size = std::ssize(values);
    return {dtype, {size}, std::move(values)};
}

Array tabulate(DType dtype, const Sizes& sizes, const std::function<Real(const Sizes&)>& valueAt) {
    Sizes index(sizes.size());
    return drawArray(dtype, sizes, [&] {
        const Real value = valueAt(index);
        for (std::size_t axis = sizes.size(); axis-- > 0;) {
            if (++index[axis] < sizes[axis]) {
                break;
            }
            index[axis] = 0;
        }
        return value;
    });
}

Array randomArray(DType dtype, const Sizes& sizes, int low, int high) {
    std::uniform_int_distribution<int> numbers(dtype == DType::Bool ? 0 : low, dtype == DType::Bool ? 1 : high);
    return drawArray(dtype, sizes, [&] { return numbers(generator()); });
}

Array randomFloats(DType dtype, const Sizes& sizes, double low, double high) {
    std::uniform_real_distribution<double> numbers(low, high);
    return drawArray(dtype, sizes, [&] { return roundTo(dtype, numbers(generator())); });
}

std::vector<Real> specialValues(DType dtype) {
    if (dtype == DType::Bool) {
        return {0, 1};
    }
    return visitDType(dtype, []<class T>(T) {
        using Limits = std::numeric_limits<T>;
        std::vector<Real> values{0, 1, -1, 2, -2, 3, -7, 31, 64, 100, -100, 1000, -1000};
        values.insert(values.end(), {Real{Limits::max()}, Real{Limits::lowest()}});
        if (!Limits::is_integer) {
            values.insert(values.end(), {-0.0L, 0.5, -2.5, kNaN, -kNaN, kInfinity, -kInfinity, Real{Limits::min()},
                                         Real{Limits::denorm_min()}, -Real{Limits::denorm_min()}});
        }
        return values;
    });
}

Real roundTo(DType dtype, Real value) {
    if (dtype == DType::Float32) {
        return static_cast<float>(value);
    }
    return dtype == DType::Float64 ? static_cast<double>(value) : value;
}

Array run(OpCode op, const std::vector<Array>& inputs, const RunOptions& options) {
    std::vector<TensorType> types;
    std::vector<GuardedBuffer> buffers;
    std::vector<const TensorType*> typePointers;
    std::vector<const void*> data;
    types.reserve(inputs.size());
    buffers.reserve(inputs.size() + 1);
    for (const Array& input : inputs) {
        typePointers.push_back(&types.emplace_back(typeOf(input.dtype, input.sizes)));
        buffers.emplace_back(types.back()).store(input.values);
        data.push_back(buffers.back().data());
    }
    TensorType outputType = inferType(opDef(op), options.attributes, typePointers);
    if (options.outputSizes) {
        outputType = typeOf(outputType.dtype, *options.outputSizes);
    }
    GuardedBuffer& output = options.inPlace ? buffers[*options.inPlace] : buffers.emplace_back(outputType);
    opDef(op).prepareOnHost({op, options.attributes, typePointers, outputType})(data.data(), output.data());
    return output.load();
}

testing::AssertionResult matches(const Array& actual, const Array& expected, int ulps) {
    if (actual.dtype != expected.dtype || actual.sizes != expected.sizes) {
        return testing::AssertionFailure() << describeArray(actual) << " is not " << describeArray(expected);
    }
    for (std::size_t i = 0; i < actual.values.size(); ++i) {
        if (!isClose(actual.dtype, actual.values[i], expected.values[i], ulps)) {
            return testing::AssertionFailure() << "element " << i << " of " << describeArray(actual) << " is "
                                               << actual.values[i] << ", not " << expected.values[i];
        }
    }
    return testing::AssertionSuccess();
}

std::string describeArray(const Array& array) {
    return describe(typeOf(array.dtype, array.sizes));
}

std::vector<std::int64_t> EachTarget::targets() {
    std::vector<std::int64_t> built = hwy::SupportedAndGeneratedTargets();
    std::erase_if(built, [](std::int64_t target) {
        return target != HWY_STATIC_TARGET && (target & (HWY_AVX2 | HWY_AVX3 | HWY_NEON)) == 0;
    });
    return built;
}

std::string EachTarget::name(const testing::TestParamInfo<std::int64_t>& info) {
    return hwy::TargetName(info.param);
}

void EachTarget::SetUp() {
    hwy::SetSupportedTargetsForTest(GetParam());
}

void EachTarget::TearDown() {
    hwy::SetSupportedTargetsForTest(0);
}

} // namespace opscope::test
