#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// Decimal microseconds as the nearest nanosecond. It works on the digits, because a double resolves only 250 ns of a
/// time since 1970. Nothing for text that is no number, and for more than a century.
std::optional<std::int64_t> parseMicroseconds(std::string_view text);

/// "12.345" for 12345, which must not be negative.
std::string formatMicroseconds(std::int64_t ns);

} // namespace opscope
