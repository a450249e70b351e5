#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace opscope {

/// What the operating system says of the machine at one moment. Times and counts run from some fixed start. What it
/// does not say is 0 or empty.
struct MachineState {
    /// Those that this process may run on. The next three are sums over them.
    int cores = 0;
    double busyNs = 0;
    double idleNs = 0;
    /// In which a virtual core waited for a real one.
    double stolenNs = 0;
    /// The processor time of this process, and of those that it has started and waited for.
    double ownNs = 0;

    /// How often a core was slowed down for its heat.
    std::int64_t thermalEvents = 0;
    /// For how long this process's control group was held back by its quota.
    double quotaWaitNs = 0;
    /// The setting that favours energy over speed, in words.
    std::string powerSaving;
};

/// `root` stands for "/", above proc and sys.
MachineState readMachineState(const std::filesystem::path& root = "/");

} // namespace opscope
