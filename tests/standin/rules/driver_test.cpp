#include "tests/standin/rules/driver_test.h"

#include <nvrtc.h>

namespace opscope::standin {

void DriverTest::start(const Machine& machine) {
    restart(machine);
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    stream = newStream();
}

void DriverTest::TearDown() {
    for (const Violation& violation : takeViolations()) {
        ADD_FAILURE() << violation.message;
    }
}

void DriverTest::expectBroken(int result, int code, Rule rule) {
    const std::vector<Violation> violations = takeViolations();
    ASSERT_EQ(violations.size(), 1);
    EXPECT_EQ(violations[0].rule, rule) << violations[0].message;
    EXPECT_EQ(result, code) << violations[0].message;
}

CUstream DriverTest::newStream(unsigned flags) {
    CUstream made = nullptr;
    cuStreamCreate(&made, flags);
    return made;
}

CUevent DriverTest::newEvent(unsigned flags) {
    CUevent made = nullptr;
    cuEventCreate(&made, flags);
    return made;
}

CUdeviceptr DriverTest::allocate(std::size_t bytes) {
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc(&address, bytes), CUDA_SUCCESS);
    return address;
}

std::string DriverTest::compile(const std::string& source, const char* architecture) {
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.c_str(), "k.cu", 0, nullptr, nullptr);
    nvrtcCompileProgram(program, 1, &architecture);
    std::size_t bytes = 0;
    nvrtcGetCUBINSize(program, &bytes);
    std::string image(bytes, '\0');
    nvrtcGetCUBIN(program, image.data());
    nvrtcDestroyProgram(&program);
    return image;
}

CUfunction DriverTest::kernel(const std::string& rest) {
    CUmodule module = nullptr;
    cuModuleLoadData(&module, compile("extern \"C\" __global__ void __launch_bounds__(256) k" + rest).data());
    CUfunction function = nullptr;
    cuModuleGetFunction(&function, module, "k");
    return function;
}

CUdeviceptr DriverTest::upload(const std::vector<int>& values) const {
    const CUdeviceptr address = allocate(values.size() * sizeof(int));
    cuMemcpyHtoDAsync(address, values.data(), values.size() * sizeof(int), stream);
    return address;
}

std::vector<int> DriverTest::download(CUdeviceptr from, std::size_t count) const {
    std::vector<int> values(count);
    cuMemcpyDtoHAsync(values.data(), from, count * sizeof(int), stream);
    EXPECT_EQ(cuStreamSynchronize(stream), CUDA_SUCCESS);
    return values;
}

} // namespace opscope::standin
