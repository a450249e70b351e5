#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opscope {

/// To three digits: "85 ns", "1.25 µs", "30 ms", "2 s".
std::string formatDuration(double ns);
/// "512 B", "1.5 KiB", "64 MiB".
std::string formatBytes(std::int64_t bytes);
/// "16", "4K", "1M". K is 1024 for a multiple of 1024 that is no multiple of 1000, and else 1000, so that sweeps in
/// powers of two and in powers of ten both read as round numbers.
std::string formatCount(double count);
/// "4,096".
std::string groupedDigits(std::int64_t number);
/// "1 kernel", "2,048 kernels".
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});
/// "12.5%", or "<0.1%".
std::string formatShare(double share);

} // namespace opscope
