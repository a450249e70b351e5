#pragma once

#include "tests/standin/gpu/control.h"

#include <cuda.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace opscope::standin {

/// Calls the stand-in as a program calls the driver, with a current context and a stream.
/// A test fails if a rule is broken that it has not expected.
class DriverTest : public testing::Test {
protected:
    void SetUp() override { start({}); }
    void TearDown() override;
    void start(const Machine& machine);

    /// The call has returned `code`, for breaking this rule and no other.
    static void expectBroken(int result, int code, Rule rule);

    static CUstream newStream(unsigned flags = CU_STREAM_NON_BLOCKING);
    static CUevent newEvent(unsigned flags = CU_EVENT_DEFAULT);
    static CUdeviceptr allocate(std::size_t bytes);
    static std::string compile(const std::string& source, const char* architecture = "-arch=sm_90");
    /// The kernel `k` with these parameters and this body.
    static CUfunction kernel(const std::string& rest);

    CUdeviceptr upload(const std::vector<int>& values) const;
    std::vector<int> download(CUdeviceptr from, std::size_t count) const;

    template <class... Parameters>
    CUresult launch(CUfunction function, unsigned blocks, unsigned threads, Parameters... parameters) const {
        std::vector<void*> addresses{static_cast<void*>(&parameters)...};
        return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, addresses.data(), nullptr);
    }

    /// Launches it, and returns what the wait for it returns.
    template <class... Parameters>
    CUresult run(CUfunction function, unsigned blocks, unsigned threads, Parameters... parameters) const {
        EXPECT_EQ(launch(function, blocks, threads, parameters...), CUDA_SUCCESS);
        return cuStreamSynchronize(stream);
    }

public:
    CUcontext context = nullptr;
    CUstream stream = nullptr;
};

} // namespace opscope::standin
