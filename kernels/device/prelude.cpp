#include "kernels/device/prelude.h"

#include "kernels/ops/op_table.h"

#include <fmt/core.h>

namespace opscope::device {
namespace {

constexpr std::string_view kCuda = R"(typedef long long i64;
typedef unsigned long long u64;
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#define INFINITY __int_as_float(0x7f800000)
#endif
#define KERNEL extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
#define HELPER __device__ inline
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define BUFFER(T, name) T* name
#define OPEN(T, name) (void)name
#define RAISE(index) atomicCAS(faultWord, 0, (i32)(faultBase + (index)))
#define THREAD_ID ((i32)threadIdx.x)
#define BLOCK_SIZE ((i32)blockDim.x)
#define BLOCK_ID ((i64)blockIdx.x)
#define BLOCK_COUNT ((i64)gridDim.x)
#define BARRIER() __syncthreads()
#define BLOCK_SCRATCH (BLOCK_THREADS / 32)
#define BLOCK_REDUCTION(name, T, combine) \
HELPER T name(T value, T* scratch) { \
    for (i32 distance = 16; distance > 0; distance /= 2) \
        value = combine(value, (T)__shfl_down_sync(0xffffffffu, value, distance)); \
    if (THREAD_ID % 32 == 0) scratch[THREAD_ID / 32] = value; \
    BARRIER(); \
    value = scratch[0]; \
    for (i32 warp = 1; warp < BLOCK_SIZE / 32; ++warp) value = combine(value, scratch[warp]); \
    BARRIER(); \
    return value; \
}
)";

constexpr std::string_view kOpenCl = R"(#pragma OPENCL FP_CONTRACT OFF
typedef long i64;
typedef unsigned long u64;
#define KERNEL __kernel void
#define HELPER static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define BUFFER(T, name) __global unsigned char* name##_base, long name##_offset
#define OPEN(T, name) __global T* name = (__global T*)(name##_base + name##_offset)
#define RAISE(index) atomic_cmpxchg(faultWord, 0, (i32)(faultBase + (index)))
#define THREAD_ID ((i32)get_local_id(0))
#define BLOCK_SIZE ((i32)get_local_size(0))
#define BLOCK_ID ((i64)get_group_id(0))
#define BLOCK_COUNT ((i64)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define BLOCK_SCRATCH BLOCK_THREADS
)";

constexpr std::string_view kTreeReduction = R"(#define BLOCK_REDUCTION(name, T, combine) \
HELPER T name(T value, LOCAL T* scratch) { \
    scratch[THREAD_ID] = value; \
    BARRIER(); \
    for (i32 distance = BLOCK_SIZE / 2; distance > 0; distance /= 2) { \
        if (THREAD_ID < distance) scratch[THREAD_ID] = combine(scratch[THREAD_ID], scratch[THREAD_ID + distance]); \
        BARRIER(); \
    } \
    value = scratch[0]; \
    BARRIER(); \
    return value; \
}
)";

/// The same tree, walked by one work-item: on a processor each barrier costs a pass over the whole group.
constexpr std::string_view kSerialReduction = R"(#define BLOCK_REDUCTION(name, T, combine) \
HELPER T name(T value, LOCAL T* scratch) { \
    scratch[THREAD_ID] = value; \
    BARRIER(); \
    if (THREAD_ID == 0) \
        for (i32 distance = BLOCK_SIZE / 2; distance > 0; distance /= 2) \
            for (i32 i = 0; i < distance; ++i) scratch[i] = combine(scratch[i], scratch[i + distance]); \
    BARRIER(); \
    value = scratch[0]; \
    BARRIER(); \
    return value; \
}
)";

constexpr std::string_view kCommon = R"(typedef float f32;
typedef int i32;
typedef unsigned int u32;
typedef unsigned char u8;
#define FAULT_PARAMETERS BUFFER(i32, faultWord), i64 faultBase
#define OPEN_FAULTS OPEN(i32, faultWord)
#define GRID_THREAD_ID (BLOCK_ID * BLOCK_SIZE + THREAD_ID)
#define GRID_SIZE (BLOCK_COUNT * BLOCK_SIZE)
#define REDUCTIONS(T, Wrapping) \
HELPER T sum_##T(T a, T b) { return (T)((Wrapping)a + (Wrapping)b); } \
HELPER T min_##T(T a, T b) { return (a < b) | (a != a) ? a : b; } \
HELPER T max_##T(T a, T b) { return (a > b) | (a != a) ? a : b; } \
BLOCK_REDUCTION(blockSum_##T, T, sum_##T) \
BLOCK_REDUCTION(blockMin_##T, T, min_##T) \
BLOCK_REDUCTION(blockMax_##T, T, max_##T)
REDUCTIONS(f32, f32)
REDUCTIONS(i32, u32)
REDUCTIONS(i64, u64)
REDUCTIONS(u8, u32)
HELPER i64 integerPower(i64 base, i64 exponent) {
    u64 result = 1;
    for (u64 factor = (u64)base; exponent > 0; exponent /= 2, factor *= factor) result *= exponent % 2 != 0 ? factor : 1;
    return (i64)result;
}
)";

} // namespace

std::string prelude(const DeviceTraits& traits) {
    std::string text = fmt::format("#define BLOCK_THREADS {}\n", traits.blockThreads);
    if (traits.language == DeviceLanguage::Cuda) {
        text += kCuda;
    } else {
        text += traits.hasFloat64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
        text += kOpenCl;
        text += traits.runsOnCpu ? kSerialReduction : kTreeReduction;
    }
    text += kCommon;
    text += traits.hasFloat64 ? "typedef double f64;\nREDUCTIONS(f64, f64)\n" : "";
    return text;
}

std::string_view typeName(DType dtype) {
    constexpr std::array<std::string_view, kDTypeNames.size()> kNames{"f32", "f64", "i32", "i64", "u8"};
    return kNames[static_cast<std::size_t>(dtype)];
}

std::string deviceFormula(OpCode op, DType operands) {
    const Formula& formula = opDef(op).formula;
    std::string text(isFloat(operands) ? formula.forFloats : formula.forIntegers);
    if (!isInteger(operands)) {
        return text;
    }
    const std::string_view type = typeName(operands);
    const std::string_view wrapping = operands == DType::Int32 ? "u32" : "u64";
    if (op == OpCode::Add || op == OpCode::Sub || op == OpCode::Mul) {
        return fmt::format("({0})(({1})a {2} ({1})b)", type, wrapping, text.at(text.find_first_of("+-*")));
    }
    if (const std::size_t negation = text.find("-a"); negation != std::string::npos) {
        text.replace(negation, 2, fmt::format("({})(0 - ({})a)", type, wrapping));
    }
    return text;
}

std::string castFormula(DType from, DType to, std::string_view name) {
    if (to == DType::Bool) {
        return fmt::format("(u8)({} != 0)", name);
    }
    if (!isFloat(from) || isFloat(to)) {
        return fmt::format("({}){}", typeName(to), name);
    }
    const bool isNarrow = to == DType::Int32;
    return fmt::format("({0} != {0} ? 0 : {0} >= {2} ? ({1}){3} : {0} <= -{2} ? -({1}){3} - 1 : ({1}){0})", name,
                       typeName(to), isNarrow ? "2147483648.0f" : "9223372036854775808.0f",
                       isNarrow ? "2147483647" : "9223372036854775807");
}

} // namespace opscope::device
