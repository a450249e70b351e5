#pragma once

#include "engine/devices/accelerator.h"
#include "tests/kernels/kernel_harness.h"

namespace opscope::test {

struct Outcome {
    Array output;
    /// Empty if nothing failed.
    std::string fault;
};

struct Comparison {
    OpAttributes attributes;
    std::optional<Sizes> outputSizes;
    std::optional<std::size_t> inPlace;
    int ulps = 0;
    /// Moves this buffer one element off its alignment. The output follows the inputs.
    std::optional<std::size_t> unaligned;
};

enum class Layout : std::uint8_t { Processor, Gpu };

/// Runs a test on opencl:0 twice: with the kernels meant for a processor, and with those meant for a GPU, whose blocks
/// and barriers CUDA runs too. Both grids are small, so that threads have to stride.
///
/// Each kernel costs a compile, so a test usually takes only some of the dtypes. With OPSCOPE_TEST_EVERY_DTYPE set it
/// takes all. OPSCOPE_TEST_CACHE names a folder that keeps the compiled kernels from one run to the next.
class DeviceKernels : public testing::TestWithParam<Layout> {
protected:
    void SetUp() override;

    const DeviceTraits& traits() const { return m_traits; }
    void planWithoutFloat64() { m_traits.hasFloat64 = false; }

    /// Of the dtypes that the op accepts, those to test it with in this layout.
    static std::vector<DType> dtypesFor(OpCode op, const std::vector<DType>& onProcessor,
                                        const std::vector<DType>& onGpu);

    /// The last of the buffers is the output, unless `how` names another. Fails the test if anything else changes.
    Outcome execute(const DeviceProgram& program, const std::vector<Array>& buffers, const Comparison& how = {}) const;
    Outcome runOnDevice(OpCode op, const std::vector<Array>& inputs, const Comparison& how = {}) const;
    /// The device has to give the result of the host kernel, or fail where that does.
    testing::AssertionResult agrees(OpCode op, const std::vector<Array>& inputs, const Comparison& how = {}) const;

private:
    Accelerator* m_device = nullptr;
    DeviceTraits m_traits;
};

} // namespace opscope::test
