#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace opscope {

enum class DeviceLanguage : std::uint8_t { Cuda, OpenCl };

/// What the writers of kernels need to know about a device.
struct DeviceTraits {
    DeviceLanguage language = DeviceLanguage::Cuda;
    bool hasFloat64 = true;
    /// The threads of a block, or work-items of a group: a power of two from 32 to 1,024.
    int blockThreads = 256;
    /// Enough blocks to fill the device. Kernels stride over whatever work is left.
    std::int64_t fullGridBlocks = 1024;
    /// The device is a processor that runs a block's threads one after another, as PoCL does.
    bool runsOnCpu = false;
};

/// A whole translation unit in the device's language, with one kernel in it. It holds no size that follows a swept
/// parameter and no text of the user's.
///
/// Every kernel has these parameters, in this order:
/// 1. its buffers. CUDA takes a pointer for each; OpenCL takes a `__global` pointer and a `long` offset in bytes;
/// 2. the fault word, as one more buffer, of one int32;
/// 3. the fault base, and then its numbers, each a 64-bit integer.
///
/// A kernel that meets data it cannot compute with stores the fault base plus the fault's index in the fault word, and
/// still touches no memory outside its buffers. Buffers are aligned to their elements, and no more.
struct DeviceSource {
    std::string entryName;
    std::string text;
};

struct KernelLaunch {
    /// Equal sources are one object, so that a device can find its compiled form by address.
    std::shared_ptr<const DeviceSource> source;
    std::int64_t blocks = 1;
    int threads = 1;
    /// Indices into the program's buffers: its inputs, then its outputs, then its scratch buffers.
    std::vector<int> buffers;
    std::vector<std::int64_t> numbers;
};

/// The launches that compute one op or one fused node at fixed shapes, in order. None if there is nothing to compute.
struct DeviceProgram {
    std::vector<KernelLaunch> launches;
    std::vector<std::int64_t> scratchBytes;
    /// What to say for each fault. Empty if the kernels cannot fail, which saves reading the fault word.
    std::vector<std::string> faults;
};

} // namespace opscope
