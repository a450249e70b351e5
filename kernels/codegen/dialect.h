#pragma once

#include "kernels/device/device_program.h"
#include "kernels/ops/op_code.h"
#include "kernels/tensor/dtype.h"

#include <string>

namespace opscope {

/// What differs between the languages that generated kernels are written in.
struct Dialect {
    /// Once before all kernels. It has to define the types f32, f64, i32, i64 and u8; sqrt, exp, log, sin, cos, tanh,
    /// floor, rint, fabs, fmod, pow and copysign for both float types; integerPower; and the values NAN and INFINITY.
    std::string prelude;
    /// In front of a helper function.
    std::string_view helper;
    /// In front of the type that a pointer into a buffer points to.
    std::string_view bufferSpace;
    /// The text of an elementwise op, in which integers wrap.
    std::string (*formula)(OpCode op, DType operands) = nullptr;
    /// Reports the fault with the index {} and leaves the kernel.
    std::string_view raise;
    /// Whether this kernel or an earlier one has reported a fault. Empty where a kernel cannot tell.
    std::string_view hasFault;
    /// Before a loop whose steps are independent but for the reductions {}, each spelt as `reduceInto` says.
    /// Empty if there is no way to say so.
    std::string_view vectorLoop;
    /// A reduction by the operator {} into the variable {}.
    std::string_view reduceInto;
    /// Before a loop to unroll {} times.
    std::string_view unroll;
    bool hasFloat64 = true;
};

/// `hasVectorMath`: the C library has vector forms of the transcendental functions.
Dialect cDialect(bool hasVectorMath);

/// CUDA or OpenCL C, whose remaining differences the macros of kernels/device/prelude.h hide.
Dialect deviceDialect(const DeviceTraits& traits);

} // namespace opscope
