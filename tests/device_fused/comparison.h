#pragma once

#include "tests/device_fused/watched_device.h"

#include <gtest/gtest.h>

namespace opscope::test {

/// Where a test runs, and how wide its rows are. Between them they decide how a kernel is spread.
struct Setting {
    const char* name;
    const char* device;
    /// The parameter `w`.
    int width;
    /// `w` is swept, so kernels learn it at run time and hold their tensors in scratch memory.
    bool isSwept;
    bool givesBlockPerRow;
};

inline constexpr Setting kRunsOfRows{"RunsOfRows", kAsProcessor, 300, false, false};
inline constexpr Setting kThreadPerRow{"ThreadPerRow", kAsGpu, 6, true, false};
inline constexpr Setting kBlockInSharedMemory{"BlockInSharedMemory", kAsGpu, 50, false, true};
inline constexpr Setting kBlockInScratch{"BlockInScratch", kAsGpu, 150, true, true};

/// Skips the test where there is no OpenCL device.
class DeviceFused : public testing::Test {
protected:
    void SetUp() override;
};

/// Runs a workload, given as its nodes and outputs in JSON without the brackets, under `fused`. Expects the results of
/// `graph` on the host, from generated kernels that are spread as the setting says, and gives their launches.
std::vector<SeenLaunch> expectAsOnHost(const Setting& setting, std::string_view nodes, std::string_view outputs);

/// "node: message" of the error that such a run ends in.
std::string faultOf(const Setting& setting, std::string_view nodes, std::string_view outputs);

} // namespace opscope::test
