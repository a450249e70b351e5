#pragma once

#include "kernels/tensor/dtype.h"

#include <string>

namespace opscope {

/// What differs between the languages that generated kernels are written in.
struct Dialect {
    /// Once before all kernels. It has to define the types f32, f64, i32, i64 and u8; sqrt, exp, log, sin, cos, tanh,
    /// floor, rint, fabs, fmod, pow and copysign for both float types; and the values NAN and INFINITY.
    std::string prelude;
    /// In front of a helper function.
    std::string_view helper;
    /// Promises that nothing else points to the same memory.
    std::string_view unaliased;
    /// Before a loop whose steps are independent but for the reductions {}, each spelt as `reduceInto` says.
    std::string_view vectorLoop;
    /// A reduction by the operator {} into the variable {}.
    std::string_view reduceInto;
    /// Before a loop to unroll {} times.
    std::string_view unroll;
};

/// `hasVectorMath`: the C library has vector forms of the transcendental functions.
Dialect cDialect(bool hasVectorMath);

} // namespace opscope
