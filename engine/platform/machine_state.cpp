#include "engine/platform/machine_state.h"

#include "engine/platform/control_group.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

namespace opscope {
namespace {

using std::filesystem::path;

template <class Value>
Value firstIn(const path& file) {
    Value value{};
    std::ifstream(file) >> value;
    return value;
}

double processorNsOf(int who) {
    rusage usage{};
    getrusage(who, &usage);
    return (static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9) +
           (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3);
}

void addCores(const path& root, MachineState& state) {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    const double tickNs = 1e9 / static_cast<double>(sysconf(_SC_CLK_TCK));
    std::ifstream file(root / "proc/stat");
    for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
        std::istringstream fields(line.substr(3));
        // The line for all cores together has no number.
        if (int core = 0; fields.peek() != ' ' && fields >> core && CPU_ISSET(core, &allowed)) {
            std::array<double, 8> ticks{};
            for (double& count : ticks) {
                fields >> count;
            }
            const auto [user, nice, system, idle, diskWait, interrupts, softInterrupts, stolen] = ticks;
            ++state.cores;
            state.busyNs += (user + nice + system + interrupts + softInterrupts) * tickNs;
            state.idleNs += (idle + diskWait) * tickNs;
            state.stolenNs += stolen * tickNs;
            const path counts = root / "sys/devices/system/cpu" / ("cpu" + std::to_string(core)) / "thermal_throttle";
            state.thermalEvents += firstIn<std::int64_t>(counts / "core_throttle_count") +
                                   firstIn<std::int64_t>(counts / "package_throttle_count");
        }
    }
}

double numberAfter(const path& file, std::string_view key) {
    std::ifstream lines(file);
    std::string name;
    for (double number = 0; lines >> name >> number;) {
        if (name == key) {
            return number;
        }
    }
    return 0;
}

/// Control groups of version 2 count in microseconds, and those of version 1 in nanoseconds.
double quotaWaitNs(const path& root) {
    return numberAfter(root / "sys/fs/cgroup/cpu/cpu.stat", "throttled_time") +
           (1e3 * numberAfter(controlGroupFolder(root) / "cpu.stat", "throttled_usec"));
}

bool isOnBattery(const path& root) {
    std::error_code error;
    for (const auto& supply : std::filesystem::directory_iterator(root / "sys/class/power_supply", error)) {
        // A mouse's battery has the scope "Device".
        if (firstIn<std::string>(supply.path() / "status") == "Discharging" &&
            firstIn<std::string>(supply.path() / "scope") != "Device") {
            return true;
        }
    }
    return false;
}

std::string powerSaving(const path& root) {
    const path policy = root / "sys/devices/system/cpu/cpu0/cpufreq";
    const auto governor = firstIn<std::string>(policy / "scaling_governor");
    const auto preference = firstIn<std::string>(policy / "energy_performance_preference");
    const auto profile = firstIn<std::string>(root / "sys/firmware/acpi/platform_profile");
    if (preference == "power" || preference == "balance_power") {
        return "the processor's energy preference was " + preference;
    }
    // Where the processor picks its own clock, "powersave" is the usual governor and only the preference counts.
    const bool picksOwnClock = !preference.empty() || firstIn<std::string>(policy / "scaling_driver") == "intel_pstate";
    if (!picksOwnClock && (governor == "powersave" || governor == "conservative")) {
        return "the processor's governor was " + governor;
    }
    if (profile == "low-power" || profile == "quiet" || profile == "cool") {
        return "the power profile was " + profile;
    }
    return isOnBattery(root) ? "the machine ran on its battery" : "";
}

} // namespace

MachineState readMachineState(const path& root) {
    MachineState state{.ownNs = processorNsOf(RUSAGE_SELF) + processorNsOf(RUSAGE_CHILDREN),
                       .quotaWaitNs = quotaWaitNs(root),
                       .powerSaving = powerSaving(root)};
    addCores(root, state);
    return state;
}

} // namespace opscope
