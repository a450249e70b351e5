#include "tests/device_fused/comparison.h"

#include "engine/check/lower.h"
#include "engine/execute/executable.h"
#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

namespace opscope::test {
namespace {

/// Keeps compiled kernels out of the user's caches.
const TemporaryFolder kCache;
[[maybe_unused]] const int kCacheIsSet =
    setenv("XDG_CACHE_HOME", kCache.path().c_str(), 1) + setenv("POCL_CACHE_DIR", kCache.path().c_str(), 1);

/// With its optimizer on, PoCL 3.1 gives wrong results for some kernels with a block for each row. It gets that form
/// only from this suite.
[[maybe_unused]] const int kOptimizerIsOff = setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 1);

std::shared_ptr<const Program> programOf(const Setting& setting, std::string_view nodes, std::string_view outputs) {
    const Workload workload = parseWorkload(fmt::format(
        R"({{"format": 1, "params": {{"w": {}}}, {} "nodes": [{}], "outputs": [{}]}})", setting.width,
        setting.isSwept ? fmt::format(R"("sweep": {{"w": [{}, 1000]}},)", setting.width) : "", nodes, outputs));
    return lower(workload, workload.params);
}

template <class T>
bool isClose(T actual, T expected) {
    if constexpr (std::is_floating_point_v<T>) {
        const double tolerance = std::is_same_v<T, float> ? 2e-5 : 1e-12;
        if (std::isfinite(expected)) {
            return std::abs(actual - expected) <= tolerance * (1 + std::abs(expected));
        }
        return actual == expected || (std::isnan(actual) && std::isnan(expected));
    } else {
        return actual == expected;
    }
}

void expectClose(const OutputView& actual, const OutputView& expected) {
    ASSERT_EQ(describe(actual.type), describe(expected.type));
    visitDType(expected.type.dtype, [&]<class T>(T) {
        for (std::int64_t index = 0; index < expected.type.shape.count(); ++index) {
            const T found = static_cast<const T*>(actual.data)[index];
            const T wanted = static_cast<const T*>(expected.data)[index];
            ASSERT_TRUE(isClose(found, wanted)) << "element " << index << " is " << +found << ", not " << +wanted;
        }
    });
}

} // namespace

void DeviceFused::SetUp() {
    if (!provideWatchedDevices()) {
        GTEST_SKIP() << "there is no OpenCL device; install pocl-opencl-icd";
    }
}

std::vector<SeenLaunch> expectAsOnHost(const Setting& setting, std::string_view nodes, std::string_view outputs) {
    const auto program = programOf(setting, nodes, outputs);
    const auto inputs = makeInputs(*program);
    Executable host(program, inputs, {.strategy = Strategy::Graph});
    host.call();
    Executable device(program, inputs, {.strategy = Strategy::Fused, .device = setting.device});
    // The second call finds memory as the first left it.
    device.call();
    takeLaunches();
    device.call();

    const std::vector<OutputView> expected = host.outputs();
    const std::vector<OutputView> actual = device.outputs();
    for (std::size_t index = 0; index < expected.size(); ++index) {
        SCOPED_TRACE(fmt::format("output {}", index));
        expectClose(actual.at(index), expected[index]);
    }
    std::vector<SeenLaunch> launches = takeLaunches();
    for (const SeenLaunch& launch : launches) {
        EXPECT_EQ(launch.source->entryName, "fused");
        EXPECT_EQ(hasBlockPerRow(*launch.source), setting.givesBlockPerRow);
    }
    return launches;
}

std::string faultOf(const Setting& setting, std::string_view nodes, std::string_view outputs) {
    const auto program = programOf(setting, nodes, outputs);
    Executable device(program, makeInputs(*program), {.strategy = Strategy::Fused, .device = setting.device});
    try {
        device.call();
    } catch (const RunError& error) {
        return fmt::format("{}: {}", error.node(), error.problem());
    }
    return "no fault";
}

} // namespace opscope::test
