#pragma once

#include <bit>
#include <cstring>

namespace opscope {

static_assert(std::endian::native == std::endian::little, "the readers take little-endian bytes as they are");

/// The number that starts at `bytes`, which need not be aligned.
template <class T>
T loadLittleEndian(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

} // namespace opscope
