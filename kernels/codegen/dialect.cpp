#include "kernels/codegen/dialect.h"

#include <fmt/core.h>

namespace opscope {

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
               "#define pow(x, y) _Generic((y), f32: powf, default: pow)(__builtin_constant_p(y) && (y) == 0.5 ? "
               "((x) == -INFINITY ? INFINITY : (x) + 0) : (x), y)\n";
    declare("fmod", 2, false);
    declare("copysign", 2, false);
    return {.prelude = std::move(prelude),
            .helper = "static inline",
            .unaliased = "restrict",
            .vectorLoop = "#pragma omp simd{}",
            .reduceInto = " reduction({}:{})",
            .unroll = "#pragma GCC unroll {}"};
}

} // namespace opscope
