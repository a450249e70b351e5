#include "kernels/codegen/dialect.h"

#include "kernels/device/prelude.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

namespace opscope {
namespace {

/// The host's compiler is told to wrap signed integers.
std::string plainFormula(OpCode op, DType operands) {
    const Formula& formula = opDef(op).formula;
    return std::string(isFloat(operands) ? formula.forFloats : formula.forIntegers);
}

} // namespace

Dialect cDialect(bool hasVectorMath) {
    // No header is included, as reading math.h takes longer than compiling a kernel.
    std::string prelude = "typedef float f32;\n"
                          "typedef double f64;\n"
                          "typedef int i32;\n"
                          "typedef long long i64;\n"
                          "typedef unsigned char u8;\n"
                          "#define NAN __builtin_nanf(\"\")\n"
                          "#define INFINITY __builtin_inff()\n";
    const auto declare = [&](std::string_view name, int arity, bool isVectorized) {
        const std::string_view attributes = isVectorized ? "const, simd(\"notinbranch\")" : "const";
        prelude += fmt::format("__attribute__(({0})) f32 {1}f({2});\n__attribute__(({0})) f64 {1}({3});\n", attributes,
                               name, arity == 1 ? "f32" : "f32, f32", arity == 1 ? "f64" : "f64, f64");
        prelude += fmt::format("#define {0}({1}) _Generic(({2}), f32: {0}f, default: {0})({1})\n", name,
                               arity == 1 ? "x" : "x, y", arity == 1 ? "x" : "y");
    };
    for (const char* name : {"exp", "log", "sin", "cos", "tanh"}) {
        declare(name, 1, hasVectorMath);
    }
    for (const char* name : {"sqrt", "floor", "rint", "fabs"}) {
        declare(name, 1, false);
    }
    declare("pow", 2, hasVectorMath);
    // GCC's vectorizer turns pow(x, 0.5) into sqrt(x), which differs at -0 and -inf.
    prelude += "#undef pow\n"
               "#define pow(x, y) (__builtin_constant_p(y) && (y) == 3 ? (x) * (x) * (x) : "
               "__builtin_constant_p(y) && (y) == 4 ? ((x) * (x)) * ((x) * (x)) : anyPower(x, y))\n"
               "#define anyPower(x, y) _Generic((y), f32: powf, default: pow)(__builtin_constant_p(y) && (y) == 0.5 ? "
               "((x) == -INFINITY ? INFINITY : (x) + 0) : (x), y)\n";
    declare("fmod", 2, false);
    declare("copysign", 2, false);
    prelude += "static inline i64 integerPower(i64 base, i64 exponent) {\n"
               "    i64 power = 1;\n"
               "    for (; exponent > 0; exponent >>= 1, base *= base) if (exponent & 1) power *= base;\n"
               "    return power;\n}\n";
    return {.prelude = std::move(prelude),
            .helper = "static inline",
            .formula = plainFormula,
            .raise = "return 1 + {};",
            .vectorLoop = "#pragma omp simd{}",
            .reduceInto = " reduction({}:{})",
            .unroll = "#pragma GCC unroll {}"};
}

Dialect deviceDialect(const DeviceTraits& traits) {
    return {.prelude = device::prelude(traits),
            .helper = "HELPER",
            .bufferSpace = "GLOBAL ",
            .formula = device::deviceFormula,
            .raise = "{{ RAISE({}); return; }}",
            .hasFault = "*(volatile GLOBAL i32*)faultWord != 0",
            // PoCL takes a minute to build an unrolled loop that it builds in a second otherwise.
            .unroll = traits.runsOnCpu ? "" : "#pragma unroll {}",
            .hasFloat64 = traits.hasFloat64};
}

} // namespace opscope
