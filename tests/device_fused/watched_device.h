#pragma once

#include "engine/devices/accelerator.h"

namespace opscope::test {

/// OpenCL's first device under other traits, so that a processor runs the kernels that are meant for a GPU.
inline constexpr const char* kAsProcessor = "watched:0";
/// It has so few blocks that kernels have to stride.
inline constexpr const char* kAsGpu = "watched:1";
inline constexpr const char* kAsGpuWithoutFloat64 = "watched:2";

struct SeenLaunch {
    std::shared_ptr<const DeviceSource> source;
    std::int64_t blocks = 0;
    int threads = 0;
};

bool hasBlockPerRow(const DeviceSource& source);

/// Makes those devices exist. False if there is no OpenCL device.
bool provideWatchedDevices();

/// The launches on all of them since the last call.
std::vector<SeenLaunch> takeLaunches();

} // namespace opscope::test
