#include "kernels/device/device_ops.h"
#include "tests/device_kernels/device_harness.h"

#include <algorithm>

namespace opscope::test {
namespace {

using enum DType;

/// Each special value, with each of the others if there are two operands.
std::vector<Array> specialOperands(const OpDef& op, DType dtype) {
    const std::vector<Real> values = specialValues(dtype);
    if (op.inputs.size() == 1) {
        return {vectorOf(dtype, values)};
    }
    std::vector<Real> first;
    std::vector<Real> second;
    for (const Real b : values) {
        const bool fails = op.code == OpCode::Pow ? b < 0 : b == 0;
        if (isFloat(dtype) || op.formula.faultMessage.empty() || !fails) {
            first.insert(first.end(), values.begin(), values.end());
            second.insert(second.end(), values.size(), b);
        }
    }
    return {vectorOf(dtype, first), vectorOf(dtype, second)};
}

/// The functions that are right only to a few units in the last place, on the host as well.
int ulpsOf(OpCode op) {
    using enum OpCode;
    constexpr std::array kInexact{Exp, Log, Sin, Cos, Tanh, Sigmoid, Pow};
    return std::ranges::count(kInexact, op) > 0 ? 8 : 0;
}

/// The layouts share their formulas. Each op meets one dtype, or two where floats and integers differ in more than the
/// type, and wrapping is tried at both widths.
std::vector<DType> usualDTypes(const OpDef& op) {
    using enum OpCode;
    switch (op.code) {
    case Abs:
    case FloorDiv:
    case Mod:
    case Pow:
        return {Float32, Int32};
    case Neg:
    case Mul:
        return {Int64};
    case Add:
    case Sub:
    case Ge:
        return {Int32};
    case Sqrt:
    case Div:
        return {Float64};
    default:
        return {op.code == Lt || op.inputs[0].accepted == DTypeClass::Bool ? Bool : Float32};
    }
}

TEST_P(DeviceKernels, FormulasAgreeOnSpecialAndRandomValues) {
    for (const OpDef& op : opTable().first(static_cast<std::size_t>(OpCode::Where))) {
        for (const DType dtype : dtypesFor(op.code, usualDTypes(op), {})) {
            EXPECT_TRUE(agrees(op.code, specialOperands(op, dtype), {.ulps = ulpsOf(op.code)}));
            std::vector<Array> operands;
            while (operands.size() < op.inputs.size()) {
                operands.push_back(isFloat(dtype) ? randomFloats(dtype, {1031}, 0.1, 1.4)
                                                  : randomArray(dtype, {1031}, 1, 99));
            }
            EXPECT_TRUE(agrees(op.code, operands, {.ulps = ulpsOf(op.code)}));
        }
    }
}

TEST_P(DeviceKernels, PacksTakeAnySizeAlignmentAndSingleOperand) {
    const DType dtype = traits().runsOnCpu ? Int32 : Float32;
    for (const std::int64_t size : {0, 1, 3, 4, 9, 4099, 100'003}) {
        const Array a = randomArray(dtype, {size});
        const Array b = randomArray(dtype, {size});
        for (const OpCode op : {OpCode::Sub, OpCode::Ge}) {
            for (const std::size_t unaligned : {0U, 1U, 2U, 3U}) {
                EXPECT_TRUE(agrees(op, {a, b}, {.unaligned = unaligned}));
            }
            EXPECT_TRUE(agrees(op, {scalar(dtype, 3), b}, {.unaligned = 0}));
            EXPECT_TRUE(agrees(op, {a, scalar(dtype, 3)}));
        }
        EXPECT_TRUE(agrees(OpCode::Sub, {a, b}, {.inPlace = 1}));
        EXPECT_TRUE(agrees(OpCode::Sigmoid, {randomArray(Float32, {size})}, {.inPlace = 0, .ulps = 8, .unaligned = 0}));
    }
}

TEST_P(DeviceKernels, OperandsBroadcast) {
    const std::vector<std::pair<Sizes, Sizes>> shapes{
        {{5, 1}, {7}},          {{301, 257}, {257}}, {{301, 257}, {301, 1}},
        {{3, 1, 5}, {1, 4, 1}}, {{0, 3}, {3}},       {{2, 1, 3, 1, 2, 1, 3, 1}, {2, 1, 3, 1, 2, 1, 3}}};
    for (const DType dtype : dtypesFor(OpCode::Sub, {Float64}, {Int32})) {
        for (const auto& [a, b] : shapes) {
            EXPECT_TRUE(agrees(OpCode::Sub, {randomArray(dtype, a), randomArray(dtype, b)}, {.unaligned = 1}));
        }
    }
}

TEST_P(DeviceKernels, WhereChooses) {
    for (const DType dtype : dtypesFor(OpCode::Where, {}, {Float32})) {
        const Array a = randomArray(dtype, {11, 13});
        EXPECT_TRUE(agrees(OpCode::Where, {randomArray(Bool, {11, 13}), a, scalar(dtype, 1)}));
        EXPECT_TRUE(agrees(OpCode::Where, {randomArray(Bool, {11, 13}), a, a}, {.unaligned = 0}));
        EXPECT_TRUE(agrees(OpCode::Where, {randomArray(Bool, {11, 1}), a, randomArray(dtype, {13})}));
    }
}

TEST_P(DeviceKernels, CastsTruncateAndSaturate) {
    for (const DType from : dtypesFor(OpCode::Cast, {Float64}, {Float32})) {
        std::vector<Real> values = specialValues(from);
        if (isFloat(from)) {
            values.insert(values.end(), {0x1p31L, -0x1p31L, 0x1p31L - 128, 0x1p31L - 0.5L, 0x1p63L, -0x1p63L, 0x1p62L});
        }
        const std::vector targets = std::vector{Int32, from == Float32 ? Int64 : Bool};
        for (const DType to : dtypesFor(OpCode::Cast, targets, targets)) {
            EXPECT_TRUE(agrees(OpCode::Cast, {vectorOf(from, values)}, {.attributes = {.dtype = to}}));
        }
    }
}

TEST_P(DeviceKernels, BadIntegerOperandsFault) {
    for (const OpCode op : {OpCode::FloorDiv, OpCode::Mod, OpCode::Pow}) {
        for (const DType dtype :
             dtypesFor(op, {Int32}, op == OpCode::Mod ? std::vector{Int64} : std::vector<DType>{})) {
            for (const std::size_t position : {0U, 500U, 1000U}) {
                Array b = randomArray(dtype, {1001}, 1, 5);
                b.values[position] = op == OpCode::Pow ? -1 : 0;
                const Outcome outcome = isInteger(dtype) ? runOnDevice(op, {randomArray(dtype, {1001}), b}) : Outcome{};
                EXPECT_EQ(outcome.fault, isInteger(dtype) ? opDef(op).formula.faultMessage : "");
            }
        }
    }
}

TEST_P(DeviceKernels, SourcesGiveTheHostsElements) {
    for (const std::int64_t size : {0, 1, 70'001}) {
        for (const DType dtype : dtypesFor(OpCode::Uniform, {Float64}, {Float32})) {
            EXPECT_TRUE(agrees(OpCode::Uniform, {},
                               {.attributes = {.dtype = dtype, .shape = {size}, .seed = 0xFEDC'BA98'7654'3210}}));
        }
        for (const DType dtype : dtypesFor(OpCode::Cast, {Bool}, {})) {
            EXPECT_TRUE(agrees(OpCode::Fill, {scalar(dtype, 1)}, {.attributes = {.dtype = dtype, .shape = {size, 3}}}));
        }
        for (const DType dtype : dtypesFor(OpCode::Arange, {Float32}, {})) {
            EXPECT_TRUE(agrees(OpCode::Arange, {scalar(dtype, size)}, {.outputSizes = Sizes{size}}));
        }
        EXPECT_TRUE(agrees(OpCode::Len, {randomArray(Bool, {2, size})}, {.attributes = {.axis = 1}}));
    }
}

DeviceProgram plan(OpCode op, const std::vector<TensorType>& inputs, const TensorType& output) {
    std::vector<const TensorType*> operands(inputs.size());
    std::ranges::transform(inputs, operands.begin(), [](const TensorType& type) { return &type; });
    return device::planOp({op, {}, operands, output}, {});
}

TEST(DevicePlans, EveryOpWithAHostKernelHasOneButTheDelays) {
    for (const OpDef& op : opTable()) {
        EXPECT_EQ(device::hasKernel(op.code),
                  op.prepareOnHost != nullptr && op.code != OpCode::Spin && op.code != OpCode::Sleep);
    }
}

TEST(DevicePlans, SizesAndDTypesOfOneWidthShareASource) {
    const auto sourceOf = [](OpCode op, const TensorType& type) {
        return plan(op, {type, type}, type).launches.at(0).source;
    };
    EXPECT_EQ(sourceOf(OpCode::Add, {Float32, {3}}), sourceOf(OpCode::Add, {Float32, {1000, 1000}}));
    EXPECT_NE(sourceOf(OpCode::Add, {Float32, {3}}), sourceOf(OpCode::Add, {Int32, {3}}));
    EXPECT_EQ(sourceOf(OpCode::Expand, {Float32, {3}}), sourceOf(OpCode::Expand, {Int32, {8}}));
}

TEST(DevicePlans, OperandsThatMayLieOnTheHostAreNotListed) {
    const TensorType vector{Int32, {5}};
    EXPECT_EQ(plan(OpCode::Len, {vector}, {Int32, {}}).launches.at(0).buffers, std::vector{1});
    EXPECT_EQ(plan(OpCode::Arange, {{Int32, {}}}, vector).launches.at(0).buffers, std::vector{1});
    EXPECT_EQ(plan(OpCode::Expand, {{Int32, {1}}, vector}, vector).launches.at(0).buffers, (std::vector{0, 2}));
}

} // namespace
} // namespace opscope::test
