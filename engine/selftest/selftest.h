#pragma once

#include "engine/execute/strategy.h"
#include "engine/selftest/checks.h"

namespace opscope {

enum class SelfTestVerdict : std::uint8_t {
    Agrees,
    /// It agrees, but that says nothing about the device, which ran no kernel.
    AgreesOnHost,
    /// It cannot run this way here.
    Skipped,
    /// Other results than the host's, or a failure where the host has none, or the reverse.
    Differs,
};

struct StrategyVerdict {
    Strategy strategy{};
    SelfTestVerdict verdict{};
    /// What differs, or why it was skipped.
    std::string detail;
};

/// Those that apply to the device.
std::vector<Strategy> selfTestStrategies(const std::string& device);

/// Calls the workload twice under each of them, and compares with eager on the host. Throws DeviceLost.
std::vector<StrategyVerdict> runSelfCheck(const SelfCheck& check, const std::string& device);

} // namespace opscope
