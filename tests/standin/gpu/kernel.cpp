#include "tests/standin/gpu/kernel.h"

#include "engine/platform/files.h"
#include "engine/platform/run_program.h"
#include "engine/platform/shared_library.h"
#include "tests/standin/gpu/refusal.h"

#include <cstdlib>
#include <fstream>

namespace opscope::standin {
namespace {

namespace fs = std::filesystem;

/// What NVRTC declares without any header, as far as our kernels could want it. The names that begin with `standin`
/// are in grid.cpp. A kernel's shared arrays are its only writable statics, so they are all of its .bss section.
constexpr std::string_view kLanguage = R"(
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __cudart_builtin__
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((aligned(2 * (threads))))
#define STANDIN_UNCHECKED __attribute__((no_sanitize("thread"))) inline
typedef decltype(sizeof 0) size_t;
struct uint3 { unsigned x, y, z; };
struct StandinPosition { uint3 thread, block, blockSize, gridSize; };
#pragma GCC visibility push(default)
extern "C" {
extern const StandinPosition standinPosition;
void standinBarrier();
unsigned long long standinShuffle(unsigned mask, unsigned long long bits, unsigned lane);
void standinAtomic(const void* address, size_t bytes);
void cudaGraphSetConditional(unsigned long long handle, unsigned value);
}
#pragma GCC visibility pop
#define threadIdx standinPosition.thread
#define blockIdx standinPosition.block
#define blockDim standinPosition.blockSize
#define gridDim standinPosition.gridSize
#define __syncthreads standinBarrier
const int warpSize = 32;
STANDIN_UNCHECKED unsigned standinLane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
template <class T> STANDIN_UNCHECKED auto __shfl_sync(unsigned mask, T given, unsigned lane) {
    union { unsigned long long bits; decltype(+given) value; } word = {0};
    word.value = given;
    word.bits = standinShuffle(mask, word.bits, lane % 32);
    return word.value;
}
template <class T> inline auto __shfl_down_sync(unsigned mask, T value, unsigned distance) {
    return __shfl_sync(mask, value, standinLane() + (standinLane() + distance < 32 ? distance : 0));
}
template <class T> inline auto __shfl_xor_sync(unsigned mask, T value, unsigned flip) {
    return __shfl_sync(mask, value, standinLane() ^ flip);
}
#define STANDIN_ATOMIC(name, parameters, result) template <class T> STANDIN_UNCHECKED T name parameters { \
    standinAtomic(at, sizeof(T)); const T old = *at; *at = result; return old; }
STANDIN_ATOMIC(atomicCAS, (T* at, decltype(T()) expected, decltype(T()) value), old == expected ? value : old)
STANDIN_ATOMIC(atomicAdd, (T* at, decltype(T()) value), old + value)
STANDIN_ATOMIC(atomicExch, (T* at, decltype(T()) value), value)
#define STANDIN_CAST(name, To, From) inline To name(From a) { return __builtin_bit_cast(To, a); }
STANDIN_CAST(__int_as_float, float, int) STANDIN_CAST(__float_as_int, int, float)
STANDIN_CAST(__uint_as_float, float, unsigned) STANDIN_CAST(__float_as_uint, unsigned, float)
STANDIN_CAST(__longlong_as_double, double, long long) STANDIN_CAST(__double_as_longlong, long long, double)
#define STANDIN_1(name) inline float name(float a) { return __builtin_##name##f(a); } \
    inline float name##f(float a) { return name(a); } inline double name(double a) { return __builtin_##name(a); }
#define STANDIN_2(name) inline float name(float a, float b) { return __builtin_##name##f(a, b); } \
    inline float name##f(float a, float b) { return name(a, b); } \
    inline double name(double a, double b) { return __builtin_##name(a, b); }
STANDIN_1(fabs) STANDIN_1(sqrt) STANDIN_1(exp) STANDIN_1(expm1) STANDIN_1(log) STANDIN_1(log1p) STANDIN_1(sin)
STANDIN_1(cos) STANDIN_1(tan) STANDIN_1(tanh) STANDIN_1(erf) STANDIN_1(floor) STANDIN_1(ceil) STANDIN_1(rint)
STANDIN_1(round) STANDIN_1(trunc) STANDIN_2(pow) STANDIN_2(fmod) STANDIN_2(fmin) STANDIN_2(fmax) STANDIN_2(copysign)
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
template <class T> inline T rsqrt(T a) { return 1 / sqrt(a); }
template <class T> inline T min(T a, T b) { return b < a || a != a ? b : a; }
template <class T> inline T max(T a, T b) { return b > a || a != a ? b : a; }
template <class T> inline T abs(T a) { return a < 0 ? -a : a; }
template <class T> inline bool isnan(T a) { return a != a; }
template <class T> inline bool isinf(T a) { return __builtin_isinf(a); }
#line 1 "kernel"
)";

/// Follows the kernel, whose name is STANDIN_ENTRY. Its launch bound has become its alignment, where it can be read.
constexpr std::string_view kEntry = R"(
template <size_t...> struct StandinIndices {};
struct StandinSizes { size_t ofParameters[513]; };
template <class... P, size_t... I>
STANDIN_UNCHECKED void standinCall(void (*kernel)(P...), void* const* values, StandinIndices<I...>) {
    kernel(*(P*)values[I]...);
}
template <class... P> STANDIN_UNCHECKED void standinCall(void (*kernel)(P...), void* const* values) {
    standinCall(kernel, values, StandinIndices<__integer_pack(sizeof...(P))...>());
}
template <class... P> constexpr StandinSizes standinMeasure(void (*)(P...)) { return {{sizeof(P)...}}; }
extern "C" __attribute__((visibility("hidden"))) char __ehdr_start[], __bss_start[], _end[];
#pragma GCC visibility push(default)
extern "C" {
void standinRun(void* const* values) { standinCall(STANDIN_ENTRY, values); }
extern const StandinSizes standinSizes = standinMeasure(STANDIN_ENTRY);
#define STANDIN_IS(threads) __builtin_has_attribute(STANDIN_ENTRY, aligned(2 * threads)) ? threads :
extern const size_t standinBound =
    STANDIN_IS(1) STANDIN_IS(32) STANDIN_IS(64) STANDIN_IS(128) STANDIN_IS(256) STANDIN_IS(512) 1024;
extern const void* const standinLayout[] = {__ehdr_start, __bss_start, _end};
}
#pragma GCC visibility pop
)";

/// The thread sanitizer's pass puts a call before each load and store. Its runtime is left out: grid.cpp takes them.
void compile(const std::string& text, const fs::path& binary) {
    const TemporaryFolder folder(binary.parent_path());
    const fs::path source = folder.path() / "kernel.cpp";
    std::ofstream(source) << text;
    if (!runProgram({STANDIN_COMPILER, "-std=c++20", "-O0", "-w", "-pipe", "-fPIC", "-shared", "-nostdlib", "-nostdinc",
                     "-fno-exceptions", "-fno-asynchronous-unwind-tables", "-fno-stack-protector", "-ffp-contract=off",
                     "-fvisibility=hidden", "-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0", source,
                     "-o", folder.path() / "kernel.so"},
                    folder.path() / "log")) {
        throw Refusal(Rule::BadImage, CUDA_ERROR_INVALID_IMAGE, readFile(folder.path() / "log").substr(0, 2000));
    }
    fs::rename(folder.path() / "kernel.so", binary);
}

SharedLibrary load(const std::string& text) {
    const TemporaryFolder scratch;
    const char* cache = std::getenv("OPSCOPE_STANDIN_CACHE");
    const fs::path binary =
        (cache != nullptr ? cache : scratch.path()) / fs::path(std::to_string(std::hash<std::string>()(text)) + ".so");
    if (!fs::exists(binary)) {
        compile(text, binary);
    }
    return SharedLibrary(binary);
}

Kernel describe(const SharedLibrary& library, const std::string& name) {
    const auto* layout = static_cast<const std::uintptr_t*>(library.find("standinLayout"));
    Kernel kernel{.name = name,
                  .run = reinterpret_cast<decltype(Kernel::run)>(library.find("standinRun")),
                  .mostThreads = static_cast<unsigned>(*static_cast<const std::size_t*>(library.find("standinBound"))),
                  .constants = {layout[0], layout[1] - layout[0]},
                  .shared = {layout[1], layout[2] - layout[1]}};
    for (const auto* size = static_cast<const std::size_t*>(library.find("standinSizes")); *size != 0; ++size) {
        kernel.parameterBytes.push_back(*size);
    }
    return kernel;
}

} // namespace

const Kernel& buildKernel(const std::string& source, const std::string& name) {
    static std::map<std::string, std::pair<SharedLibrary, Kernel>> built;
    const std::string text = std::string(kLanguage) + source + "\n#define STANDIN_ENTRY " + name + std::string(kEntry);
    auto found = built.find(text);
    if (found == built.end()) {
        SharedLibrary library = load(text);
        Kernel kernel = describe(library, name);
        found = built.try_emplace(text, std::move(library), std::move(kernel)).first;
    }
    return found->second.second;
}

} // namespace opscope::standin
