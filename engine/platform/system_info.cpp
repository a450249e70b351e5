#include "engine/platform/system_info.h"

#include "engine/platform/control_group.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace opscope {
namespace {

std::string distribution() {
    constexpr std::string_view kKey = "PRETTY_NAME=";
    std::ifstream release("/etc/os-release");
    std::string name;
    for (std::string line; std::getline(release, line);) {
        if (line.starts_with(kKey)) {
            std::istringstream(line.substr(kKey.size())) >> std::quoted(name);
        }
    }
    return name;
}

/// Linux adds the time of a thread that runs on another core to the process's only at each tick of the scheduler,
/// which is as long as a whole round, or when that thread's own clock is read.
void settleThreadClocks() {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", error)) {
        // The id that pthread_getcpuclockid() would give. It needs a handle, which a pool does not hand out.
        constexpr unsigned kThreadSchedulerClock = 6;
        const auto thread = static_cast<unsigned>(std::stoi(entry.path().filename().string()));
        timespec time{};
        clock_gettime(static_cast<clockid_t>((~thread << 3U) | kThreadSchedulerClock), &time);
    }
}

} // namespace

ResourceUsage resourceUsage() {
    settleThreadClocks();
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return {(static_cast<double>(time.tv_sec) * 1e9) + static_cast<double>(time.tv_nsec),
            usage.ru_minflt + usage.ru_majflt};
}

std::int64_t usableMemoryBytes() {
    const std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min(bytes, memoryLimitBytes().value_or(bytes));
}

std::string operatingSystem() {
    utsname kernel{};
    uname(&kernel);
    const std::string name = distribution();
    return fmt::format("{}{}{} {} {}", name, name.empty() ? "" : ", ", kernel.sysname, kernel.release, kernel.machine);
}

std::string systemAndArchitecture() {
    utsname names{};
    uname(&names);
    return std::string(std::data(names.sysname)) + " " + std::data(names.machine);
}

double loadAverage() {
    double load = 0;
    getloadavg(&load, 1);
    return load;
}

} // namespace opscope
