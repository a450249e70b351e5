// The kernels that read no buffer.

#include "kernels/device/op_planners.h"
#include "kernels/device/prelude.h"

#include <fmt/core.h>

#include <bit>

namespace opscope::device {
namespace {

constexpr std::int64_t kUniformCost = 8;

constexpr std::string_view kUniform = R"(    const i32 digits = sizeof(T) == 4 ? 24 : 53;
    FOR_EACH(i, count) {
        u64 bits = (u64)given + ((u64)i + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
        bits ^= bits >> 31;
        out[i] = (T)(i64)(bits >> (64 - digits)) * (T)(sizeof(T) == 4 ? 0x1p-24f : 0x1p-53f);
    })";

struct Generator {
    std::string_view name;
    /// Writes `count` elements to `out`, and may use the number `given`.
    std::string_view body;
    std::int64_t cost = 1;
};

void addGenerator(ProgramBuilder& builder, const Generator& generator, DType dtype, std::int64_t count,
                  std::int64_t given) {
    const Source source = builder.source(fmt::format("{}_{}", generator.name, typeName(dtype)), [&] {
        return KernelText{typeAlias(dtype), {"T, out"}, {"count", "given"}, std::string(generator.body)};
    });
    builder.launch(source, builder.gridForItems(count, generator.cost), {builder.output()}, {count, given});
}

} // namespace

void addUniform(ProgramBuilder& builder, const OpCall& call) {
    addGenerator(builder, {"uniform", kUniform, kUniformCost}, call.output.dtype, call.output.shape.count(),
                 std::bit_cast<std::int64_t>(call.attributes.seed));
}

void addArange(ProgramBuilder& builder, const OpCall& call) {
    addGenerator(builder, {"arange", "    FOR_EACH(i, count) out[i] = (T)i;"}, call.output.dtype,
                 call.output.shape.count(), 0);
}

void addConstant(ProgramBuilder& builder, const TensorType& output, std::int64_t bits) {
    addGenerator(builder, {"constant", "    FOR_EACH(i, count) out[i] = (T)given;"}, bitsOf(output.dtype),
                 output.shape.count(), bits);
}

void addCertainFault(ProgramBuilder& builder, std::string message) {
    builder.addFault(std::move(message));
    builder.launch(builder.source("fail", [] { return KernelText{.body = "    RAISE(0);"}; }), {}, {}, {});
}

} // namespace opscope::device
