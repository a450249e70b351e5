#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"
#include "kernels/host/split_work.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::device {
namespace {

constexpr std::string_view kOperandNames = "abc";

/// What is done to each element. It takes `a`, `b` and `c` from the buffers `aIn`, `bIn` and `cIn`.
struct ElementFunction {
    ElementFunction(OpCode code, OperandTypes inputs, DType resultDType)
        : op(code), arity(inputs.size()), result(resultDType) {
        std::ranges::transform(inputs, operands.begin(), &TensorType::dtype);
        const bool isCopy = op == OpCode::Cast && operands[0] == result;
        if (isCopy || op == OpCode::Where) {
            result = bitsOf(result);
            std::ranges::transform(operands, operands.begin(), bitsOf);
        }
    }

    DType dtype() const { return operands[arity - 1]; }
    bool canFault() const { return opDef(op).canFault(dtype()); }

    std::string name() const {
        return fmt::format("{}_{}{}{}", opDef(op).name, typeName(dtype()), op == OpCode::Cast ? "_to_" : "",
                           op == OpCode::Cast ? typeName(result) : "");
    }

    /// The pattern for each operand, with its name for {0}, its type for {1} and its position for {2}.
    std::string forOperands(std::string_view pattern) const {
        std::string text;
        for (std::size_t operand = 0; operand < arity; ++operand) {
            text += fmt::format(fmt::runtime(pattern), kOperandNames[operand], typeName(operands[operand]), operand);
        }
        return text;
    }

    KernelText kernelHead() const {
        KernelText kernel;
        kernel.definitions = typeAlias(result, "Result");
        kernel.definitions +=
            fmt::format("HELPER Result apply({}GLOBAL i32* faultWord, i64 faultBase) {{\n", forOperands("{1} {0}, "));
        if (canFault()) {
            kernel.definitions += fmt::format("    if ({}) {{ RAISE(0); return 0; }}\n", opDef(op).formula.fault);
        }
        if (op == OpCode::Pow) {
            // As on the host: squares are common, and a product is both faster and exact.
            kernel.definitions +=
                fmt::format("    if (b == 2) {{ b = a; return {}; }}\n", deviceFormula(OpCode::Mul, dtype()));
        }
        kernel.definitions +=
            fmt::format("    return (Result)({});\n}}\n",
                        op == OpCode::Cast ? castFormula(dtype(), result, "a") : deviceFormula(op, dtype()));
        for (std::size_t operand = 0; operand < arity; ++operand) {
            kernel.buffers.push_back(
                fmt::format("const {}, {}In", typeName(operands[operand]), kOperandNames[operand]));
        }
        kernel.buffers.emplace_back("Result, out");
        return kernel;
    }

    OpCode op;
    std::size_t arity;
    std::array<DType, host::kMaxOperands> operands{};
    DType result;
};

/// As many elements as one load or store of the widest type moves.
std::int64_t packLanes(const ElementFunction& function, const DeviceTraits& traits) {
    return (traits.runsOnCpu ? 32 : 16) / std::max(elementBytes(function.dtype()), elementBytes(function.result));
}

/// Each operand has a step of 1, or of 0 if it is a single element.
KernelText writeFlatKernel(const ElementFunction& function, const DeviceTraits& traits) {
    KernelText kernel = function.kernelHead();
    // A processor loads vectors from any address.
    kernel.definitions += fmt::format("#define LANES {}\n#define ALIGNMENT(T) (sizeof(T) * {})\n",
                                      packLanes(function, traits), traits.runsOnCpu ? "1" : "LANES");
    kernel.definitions += "#define PACK(T, name) typedef struct ALIGNED(ALIGNMENT(T)) { T lane[LANES]; } name;\n"
                          "PACK(Result, ResultPack)\n" +
                          function.forOperands("PACK({1}, {0}Pack)\n");
    kernel.numbers.emplace_back("count");
    for (std::size_t operand = 0; operand < function.arity; ++operand) {
        kernel.numbers.push_back(fmt::format("{}Step", kOperandNames[operand]));
    }
    kernel.body = fmt::format(R"(    const i64 packs = (u64)out % ALIGNMENT(Result) == 0{} ? count / LANES : 0;
    FOR_EACH(pack, packs) {{
{}        ResultPack results;
#pragma unroll
        for (i32 k = 0; k < LANES; ++k) results.lane[k] = apply({}faultWord, faultBase);
        ((GLOBAL ResultPack*)out)[pack] = results;
    }}
    FOR_EACH(rest, count - packs * LANES) {{
        const i64 i = packs * LANES + rest;
        out[i] = apply({}faultWord, faultBase);
    }})",
                              function.forOperands(" && ({0}Step == 0 || (u64){0}In % ALIGNMENT({1}) == 0)"),
                              function.forOperands(R"(        {0}Pack {0};
        if ({0}Step != 0) {0} = ((GLOBAL const {0}Pack*){0}In)[pack];
        else for (i32 k = 0; k < LANES; ++k) {0}.lane[k] = {0}In[0];
)"),
                              function.forOperands("{0}.lane[k], "), function.forOperands("{0}In[i * {0}Step], "));
    return kernel;
}

/// An OpenCL compiler for processors vectorizes no call of a maths function, but has them for its vector types.
bool hasVectorForm(const ElementFunction& function, const DeviceTraits& traits) {
    // PoCL 3.1's vector sine and cosine are wrong for tiny elements that share a vector with a huge one.
    if (function.op == OpCode::Sin || function.op == OpCode::Cos) {
        return false;
    }
    return usesVectorTypes(traits) && function.arity == 1 && isFloat(function.dtype()) && opDef(function.op).cost > 1;
}

/// The last elements go through a vector too, so that a result does not depend on where its operand lies.
KernelText writeVectorKernel(const ElementFunction& function, const DeviceTraits& traits) {
    KernelText kernel = function.kernelHead();
    kernel.definitions += fmt::format("{}HELPER Vector applyToVector(Vector a) {{ return {}; }}\n",
                                      vectorDefinitions(function.result, packLanes(function, traits)),
                                      deviceFormula(function.op, function.dtype()));
    kernel.numbers = {"count", "aStep"};
    kernel.body = R"(    FOR_EACH(pack, CEILING(count, LANES)) {
        const i64 first = pack * LANES, present = LESSER(count - first, LANES);
        Result lanes[LANES];
        if (present < LANES) for (i32 k = 0; k < LANES; ++k) lanes[k] = aIn[first + LESSER(k, present - 1)];
        const Vector results = applyToVector(present < LANES ? LOAD(0, lanes) : LOAD(pack, aIn));
        if (present < LANES) {
            STORE(results, 0, lanes);
            for (i32 k = 0; k < present; ++k) out[first + k] = lanes[k];
        } else {
            STORE(results, pack, out);
        }
    })";
    return kernel;
}

KernelText writeBroadcastKernel(const ElementFunction& function, const LayoutArguments& layout) {
    KernelText kernel = function.kernelHead();
    kernel.numbers = layout.names({});
    kernel.body =
        layout.forEach(fmt::format("out[i] = apply({}faultWord, faultBase);", function.forOperands("{0}In[at{2}], ")));
    return kernel;
}

void addElementwise(ProgramBuilder& builder, OpCode op, OperandTypes inputs, const TensorType& output) {
    const ElementFunction function(op, inputs, output.dtype);
    const DeviceTraits& traits = builder.traits();
    const std::int64_t count = output.shape.count();
    if (function.canFault()) {
        builder.addFault(std::string(opDef(op).formula.faultMessage));
    }
    std::vector<int> buffers;
    std::vector<std::int64_t> numbers{count};
    std::array<host::BlockGrid, host::kMaxOperands> grids;
    bool isFlat = true;
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
        const Shape& shape = inputs[operand]->shape;
        buffers.push_back(static_cast<int>(operand));
        numbers.push_back(shape.count() == count ? 1 : 0);
        grids[operand] = {&shape, shape.rank(), 1};
        isFlat = isFlat && (shape.count() == count || shape.count() == 1);
    }
    buffers.push_back(builder.output());
    if (isFlat) {
        const std::int64_t lanes = packLanes(function, traits);
        const auto write = hasVectorForm(function, traits) ? writeVectorKernel : writeFlatKernel;
        builder.launch(builder.source(function.name(), [&] { return write(function, traits); }),
                       builder.gridForItems(host::divideRoundingUp(count, lanes), opDef(op).cost * lanes),
                       std::move(buffers), std::move(numbers));
        return;
    }
    const LayoutArguments layout(host::broadcastLayout(output.shape, output.rank(), {grids.data(), inputs.size()}),
                                 inputs.size());
    builder.launch(builder.source(fmt::format("{}_broadcast{}", function.name(), layout.rank()),
                                  [&] { return writeBroadcastKernel(function, layout); }),
                   builder.gridForItems(count, opDef(op).cost), std::move(buffers), layout.values({}));
}

} // namespace

void addPointwise(ProgramBuilder& builder, const OpCall& call) {
    addElementwise(builder, call.op, call.inputs, call.output);
}

void addBroadcast(ProgramBuilder& builder, const OpCall& call) {
    addElementwise(builder, OpCode::Cast, call.inputs.first(1), call.output);
}

} // namespace opscope::device
