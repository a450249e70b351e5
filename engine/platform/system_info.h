#pragma once

#include <cstdint>
#include <string>

namespace opscope {

/// What this process has used so far, over all its threads.
struct ResourceUsage {
    double processorNs = 0;
    std::int64_t pageFaults = 0;
};

ResourceUsage resourceUsage();

/// The machine's memory, or the limit of this process's container if that is less.
std::int64_t usableMemoryBytes();

/// Such as "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64".
std::string operatingSystem();

/// As `uname -sm` prints it, such as "Linux x86_64".
std::string systemAndArchitecture();

/// The mean number of processes that wanted to run over the last minute.
double loadAverage();

} // namespace opscope
