#include "tests/device_kernels/device_harness.h"

#include "engine/platform/files.h"
#include "kernels/device/device_ops.h"
#include "kernels/tensor/errors.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>

namespace opscope::test {
namespace {

constexpr std::int64_t kFaultBase = 7;

void useOwnCaches() {
    static const TemporaryFolder kFolder;
    const char* lasting = std::getenv("OPSCOPE_TEST_CACHE");
    for (const char* variable : {"XDG_CACHE_HOME", "POCL_CACHE_DIR"}) {
        setenv(variable, lasting != nullptr ? lasting : kFolder.path().c_str(), 1);
    }
}

Sizes sizesOf(const Shape& shape) {
    Sizes sizes;
    for (const Dim dim : shape) {
        sizes.push_back(dim.size);
    }
    return sizes;
}

/// Device memory between two guards. What is not given starts as all ones, which is NaN as a float.
class DeviceBuffer {
public:
    DeviceBuffer(Accelerator& device, const Array& array, bool isUnaligned)
        : m_device(device), m_type(typeOf(array.dtype, array.sizes)),
          m_guardBytes(256 + (isUnaligned ? elementBytes(array.dtype) : 0)),
          m_given(static_cast<std::size_t>(m_type.bytes() + (2 * m_guardBytes)), 0xFF),
          m_memory(static_cast<std::byte*>(device.allocate(m_given.size(), true))) {
        visitDType(array.dtype, [&]<class T>(T) {
            std::copy(array.values.begin(), array.values.end(), reinterpret_cast<T*>(m_given.data() + m_guardBytes));
        });
        device.upload({}, m_memory, m_given.data(), m_given.size());
    }
    ~DeviceBuffer() { m_device.release(m_memory); }
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;

    const void* data() const { return m_memory + m_guardBytes; }

    void expectUnchanged() const { EXPECT_TRUE(download() == m_given); }

    Array load() const {
        const std::vector<std::uint8_t> bytes = download();
        EXPECT_TRUE(std::equal(bytes.begin(), bytes.begin() + m_guardBytes, m_given.begin()));
        EXPECT_TRUE(std::equal(bytes.end() - m_guardBytes, bytes.end(), m_given.begin()));
        Array array{m_type.dtype, sizesOf(m_type.shape), {}};
        visitDType(m_type.dtype, [&]<class T>(T) {
            const auto* first = reinterpret_cast<const T*>(bytes.data() + m_guardBytes);
            array.values.assign(first, first + m_type.shape.count());
        });
        return array;
    }

private:
    std::vector<std::uint8_t> download() const {
        std::vector<std::uint8_t> bytes(m_given.size());
        m_device.download({}, bytes.data(), m_memory, bytes.size());
        m_device.synchronize();
        return bytes;
    }

    Accelerator& m_device;
    TensorType m_type;
    std::int64_t m_guardBytes;
    std::vector<std::uint8_t> m_given;
    std::byte* m_memory;
};

/// What the executor gives planTake for a mask.
Array keptRows(const Array& keep) {
    std::vector<Real> rows;
    for (std::size_t row = 0; row < keep.values.size(); ++row) {
        if (keep.values[row] != 0) {
            rows.push_back(row);
        }
    }
    return vectorOf(DType::Int64, rows);
}

/// The host's message names the index, which a device does not hand back.
std::string withoutIndex(const std::string& message) {
    return message.substr(message.find("is out of range") == std::string::npos ? 0 : message.find("is out of range"));
}

} // namespace

void DeviceKernels::SetUp() {
    useOwnCaches();
    try {
        m_device = &openAccelerator("opencl:0");
    } catch (const InputError& error) {
        GTEST_SKIP() << error.what();
    }
    m_traits = m_device->traits();
    if (!m_traits.hasFloat64) {
        GTEST_SKIP() << "opencl:0 has no float64";
    }
    m_traits.runsOnCpu = GetParam() == Layout::Processor;
    // The size of the group that stands in for a warp, so that PoCL compiles a kernel for one size only.
    m_traits.blockThreads = 64;
    m_traits.fullGridBlocks = 7;
}

std::vector<DType> DeviceKernels::dtypesFor(OpCode op, const std::vector<DType>& onProcessor,
                                            const std::vector<DType>& onGpu) {
    std::vector<DType> dtypes = GetParam() == Layout::Processor ? onProcessor : onGpu;
    if (std::getenv("OPSCOPE_TEST_EVERY_DTYPE") != nullptr) {
        dtypes.assign(kAllDTypes.begin(), kAllDTypes.end());
    }
    const DTypeClass accepted = opDef(op).inputs.empty() ? DTypeClass::Float : opDef(op).inputs.front().accepted;
    std::erase_if(dtypes, [&](DType dtype) { return op != OpCode::Where && !accepts(accepted, dtype); });
    return dtypes;
}

Outcome DeviceKernels::execute(const DeviceProgram& program, const std::vector<Array>& buffers,
                               const Comparison& how) const {
    std::list<DeviceBuffer> memory;
    std::vector<const DeviceBuffer*> numbered;
    numbered.reserve(buffers.size() + program.scratchBytes.size());
    for (const Array& array : buffers) {
        numbered.push_back(&memory.emplace_back(*m_device, array, how.unaligned == numbered.size()));
    }
    const DeviceBuffer* output = numbered.back() = numbered[how.inPlace.value_or(buffers.size() - 1)];
    for (const std::int64_t bytes : program.scratchBytes) {
        numbered.push_back(&memory.emplace_back(*m_device, Array{DType::Bool, {bytes}, {}}, false));
    }
    const DeviceBuffer faultWord(*m_device, scalar(DType::Int32, 0), false);
    for (const KernelLaunch& launch : program.launches) {
        std::vector<const void*> addresses;
        addresses.reserve(launch.buffers.size() + 1);
        for (const int buffer : launch.buffers) {
            addresses.push_back(numbered.at(static_cast<std::size_t>(buffer))->data());
        }
        addresses.push_back(faultWord.data());
        std::vector<std::int64_t> numbers = launch.numbers;
        numbers.insert(numbers.begin(), kFaultBase);
        m_device->launch({}, m_device->function(launch.source), launch.blocks, launch.threads, addresses, numbers);
    }
    for (std::size_t buffer = 0; buffer < numbered.size(); ++buffer) {
        if (buffer >= buffers.size()) {
            numbered[buffer]->load();
        } else if (numbered[buffer] != output) {
            numbered[buffer]->expectUnchanged();
        }
    }
    const auto code = static_cast<std::size_t>(faultWord.load().values[0]);
    return {output->load(), code == 0 ? "" : program.faults.at(code - kFaultBase)};
}

Outcome DeviceKernels::runOnDevice(OpCode op, const std::vector<Array>& inputs, const Comparison& how) const {
    std::list<TensorType> types;
    std::vector<const TensorType*> operands;
    operands.reserve(inputs.size());
    for (const Array& input : inputs) {
        operands.push_back(&types.emplace_back(typeOf(input.dtype, input.sizes)));
    }
    TensorType output = inferType(opDef(op), how.attributes, operands);
    if (how.outputSizes) {
        output = typeOf(output.dtype, *how.outputSizes);
    }
    const OpCall call{op, how.attributes, operands, output};
    const Array unwritten{output.dtype, sizesOf(output.shape), {}};
    if (op == OpCode::Mask) {
        return execute(device::planTake(call, m_traits), {inputs[0], keptRows(inputs[1]), unwritten}, how);
    }
    if (op == OpCode::Slice) {
        const auto firstRow = static_cast<std::int64_t>(inputs[1].values[0]);
        return execute(device::planOp(call, m_traits, firstRow), {inputs[0], unwritten}, how);
    }
    std::vector<Array> buffers = inputs;
    buffers.push_back(unwritten);
    return execute(device::planOp(call, m_traits), buffers, how);
}

testing::AssertionResult DeviceKernels::agrees(OpCode op, const std::vector<Array>& inputs,
                                               const Comparison& how) const {
    Outcome expected{};
    try {
        expected.output = run(op, inputs, {how.attributes, how.outputSizes, how.inPlace});
    } catch (const KernelError& error) {
        expected.fault = error.what();
    }
    const Outcome actual = runOnDevice(op, inputs, how);
    testing::AssertionResult result = testing::AssertionSuccess();
    if (withoutIndex(actual.fault) != withoutIndex(expected.fault)) {
        result = testing::AssertionFailure() << "the fault is '" << actual.fault << "', not '" << expected.fault << "'";
    } else if (expected.fault.empty()) {
        result = matches(actual.output, expected.output, how.ulps);
    }
    result << ", in " << opDef(op).name << " along axis " << how.attributes.axis << " of";
    for (const Array& input : inputs) {
        result << " " << describeArray(input);
    }
    return result;
}

INSTANTIATE_TEST_SUITE_P(For, DeviceKernels, testing::Values(Layout::Processor, Layout::Gpu),
                         [](const testing::TestParamInfo<Layout>& layout) {
                             return layout.param == Layout::Processor ? "Processor" : "Gpu";
                         });

} // namespace opscope::test
