#include "engine/devices/cuda/condition_kernels.h"

namespace opscope::cuda {
namespace {

/// NVRTC does not declare it. The driver supplies it when it loads the module.
constexpr const char* kDeclaration =
    R"(extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned int value);)";

constexpr const char* kLoop = R"(
extern "C" __global__ void set_loop_condition(const unsigned char* flag, long long* steps, int* faultWord,
        long long faultCode, long long handle, long long maxSteps, long long isFirst) {
    const long long done = isFirst != 0 ? 0 : *steps + 1;
    *steps = done;
    bool goesOn = *faultWord == 0 && *flag != 0;
    if (goesOn && done >= maxSteps) {
        *faultWord = (int)faultCode;
        goesOn = false;
    }
    cudaGraphSetConditional((unsigned long long)handle, goesOn ? 1u : 0u);
}
)";

constexpr const char* kBranch = R"(
extern "C" __global__ void set_branch_condition(const unsigned char* flag, long long handle, long long wanted) {
    cudaGraphSetConditional((unsigned long long)handle, (*flag != 0) == (wanted != 0) ? 1u : 0u);
}
)";

std::shared_ptr<const DeviceSource> makeSource(const char* name, const char* text) {
    return std::make_shared<const DeviceSource>(DeviceSource{name, std::string(kDeclaration) + text});
}

} // namespace

const std::shared_ptr<const DeviceSource>& loopConditionKernel() {
    static const auto kSource = makeSource("set_loop_condition", kLoop);
    return kSource;
}

const std::shared_ptr<const DeviceSource>& branchConditionKernel() {
    static const auto kSource = makeSource("set_branch_condition", kBranch);
    return kSource;
}

} // namespace opscope::cuda
