#pragma once

#include <cstdint>
#include <string>

namespace opscope {

/// To three digits: "85 ns", "1.25 µs", "30 ms", "2 s".
std::string formatDuration(double ns);
/// "512 B", "1.5 KiB", "64 MiB".
std::string formatBytes(std::int64_t bytes);
/// "16", "4K", "1M". K is 1024 for a multiple of 1024 that is no multiple of 1000, and else 1000, so that sweeps in
/// powers of two and in powers of ten both read as round numbers.
std::string formatCount(double count);

} // namespace opscope
