#pragma once

#include <cstdint>
#include <string_view>

namespace opscope {

/// CRC-32C, by the processor's own instruction where it has one.
std::uint32_t crc32c(std::string_view bytes);
/// The same from a table, as on any other processor.
std::uint32_t portableCrc32c(std::string_view bytes);

/// The form in which a TFRecord file stores it.
std::uint32_t maskedCrc32c(std::string_view bytes);

} // namespace opscope
