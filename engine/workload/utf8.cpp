#include "engine/workload/utf8.h"

#include <algorithm>
#include <array>
#include <bit>

namespace opscope {
namespace {

constexpr char32_t kFirstHighSurrogate = 0xD800;
constexpr char32_t kFirstLowSurrogate = 0xDC00;
constexpr char32_t kPastSurrogates = 0xE000;
constexpr char32_t kLastCodePoint = 0x10FFFF;
/// The first code point that needs 1, 2, 3 and 4 bytes.
constexpr std::array<char32_t, 4> kFirstOfLength{0, 0x80, 0x800, 0x10000};

} // namespace

std::size_t characterLength(std::string_view text) {
    if (text.empty() || isContinuation(text[0])) {
        return 0;
    }
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < kFirstOfLength[1]) {
        return 1;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length > kFirstOfLength.size() || length > text.size() ||
        !std::ranges::all_of(text.substr(1, length - 1), isContinuation)) {
        return 0;
    }
    const char32_t code = codePointOf(text.substr(0, length));
    const bool isSurrogate = code >= kFirstHighSurrogate && code < kPastSurrogates;
    return code < kFirstOfLength[length - 1] || code > kLastCodePoint || isSurrogate ? 0 : length;
}

char32_t codePointOf(std::string_view character) {
    char32_t code = static_cast<unsigned char>(character[0]) & (0xFFU >> character.size());
    for (const char next : character.substr(1)) {
        code = (code << 6U) | (static_cast<unsigned char>(next) & 0x3FU);
    }
    return code;
}

void appendUtf8(std::string& text, char32_t code) {
    constexpr std::array<char32_t, 4> kLeadBits{0, 0xC0, 0xE0, 0xF0};
    auto following = static_cast<std::size_t>(
        std::ranges::count_if(kFirstOfLength, [code](char32_t first) { return code >= first; }) - 1);
    text += static_cast<char>(kLeadBits[following] | (code >> (6 * following)));
    while (following-- > 0) {
        text += static_cast<char>(0x80U | ((code >> (6 * following)) & 0x3FU));
    }
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    const auto unitAt = [&](std::size_t at) -> char32_t {
        const auto first = static_cast<unsigned char>(bytes[at]);
        const auto second = static_cast<unsigned char>(bytes[at + 1]);
        return bigEndian ? (first * 256U) + second : (second * 256U) + first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unitAt(at);
        if (code >= kFirstHighSurrogate && code < kFirstLowSurrogate && at + 3 < bytes.size()) {
            if (const char32_t low = unitAt(at + 2); low >= kFirstLowSurrogate && low < kPastSurrogates) {
                code = kFirstOfLength[3] + ((code - kFirstHighSurrogate) << 10U) + (low - kFirstLowSurrogate);
                at += 2;
            }
        }
        appendUtf8(text, code);
    }
    return text;
}

} // namespace opscope
