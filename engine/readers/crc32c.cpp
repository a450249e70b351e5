#include "engine/readers/crc32c.h"

#include "engine/readers/little_endian.h"

#include <array>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace opscope {
namespace {

constexpr std::size_t kWordBytes = 8;

/// Table k gives the effect of a byte that has k more after it, so that a word takes independent look-ups.
constexpr auto kTables = [] {
    constexpr std::uint32_t kPolynomial = 0x82F63B78;
    std::array<std::array<std::uint32_t, 256>, kWordBytes> tables{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
        std::uint32_t crc = byte;
        for (auto& table : tables) {
            for (int bit = 0; bit < 8; ++bit) {
                crc = (crc >> 1U) ^ ((crc & 1U) * kPolynomial);
            }
            table[byte] = crc;
        }
    }
    return tables;
}();

#ifdef __x86_64__
[[gnu::target("sse4.2")]] std::uint32_t hardwareCrc32c(std::string_view bytes) {
    std::uint64_t wide = ~0U;
    for (; bytes.size() >= kWordBytes; bytes.remove_prefix(kWordBytes)) {
        wide = _mm_crc32_u64(wide, loadLittleEndian<std::uint64_t>(bytes.data()));
    }
    auto crc = static_cast<std::uint32_t>(wide);
    for (const char byte : bytes) {
        crc = _mm_crc32_u8(crc, static_cast<unsigned char>(byte));
    }
    return ~crc;
}
#endif

} // namespace

std::uint32_t portableCrc32c(std::string_view bytes) {
    std::uint32_t crc = ~0U;
    for (; bytes.size() >= kWordBytes; bytes.remove_prefix(kWordBytes)) {
        const std::uint64_t word = loadLittleEndian<std::uint64_t>(bytes.data()) ^ crc;
        crc = 0;
        for (std::size_t index = 0; index < kWordBytes; ++index) {
            crc ^= kTables[kWordBytes - 1 - index][(word >> (8 * index)) & 0xFFU];
        }
    }
    for (const char byte : bytes) {
        crc = (crc >> 8U) ^ kTables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
    }
    return ~crc;
}

std::uint32_t crc32c(std::string_view bytes) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("sse4.2")) {
        return hardwareCrc32c(bytes);
    }
#endif
    return portableCrc32c(bytes);
}

std::uint32_t maskedCrc32c(std::string_view bytes) {
    return std::rotr(crc32c(bytes), 15) + 0xA282EAD8U;
}

} // namespace opscope
