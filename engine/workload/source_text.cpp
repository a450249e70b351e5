#include "engine/workload/source_text.h"

#include "engine/workload/text_pieces.h"

#include <fmt/core.h>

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

bool isContinuation(char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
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

/// A lone surrogate becomes ill-formed UTF-8, which the reader of the text then reports in its place.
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

} // namespace

TextPosition positionAt(std::string_view text, std::size_t offset) {
    TextPosition position;
    for (const char c : text.substr(0, offset)) {
        if (c == '\n') {
            position = {.line = position.line + 1, .column = 1};
        } else if (!isContinuation(c)) {
            ++position.column;
        }
    }
    return position;
}

std::size_t characterLength(std::string_view text) {
    if (text.empty() || isContinuation(text[0])) {
        return 0;
    }
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < kFirstOfLength[1]) {
        return 1;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length > kFirstOfLength.size() || length > text.size()) {
        return 0;
    }
    char32_t code = lead & (0x7FU >> length);
    for (const char c : text.substr(1, length - 1)) {
        if (!isContinuation(c)) {
            return 0;
        }
        code = (code << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
    }
    const bool isSurrogate = code >= kFirstHighSurrogate && code < kPastSurrogates;
    return code < kFirstOfLength[length - 1] || code > kLastCodePoint || isSurrogate ? 0 : length;
}

std::string decodeText(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) {
        return std::string(bytes.substr(3));
    }
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return fromUtf16(bytes.substr(2), bytes[0] == '\xFE');
    }
    // Without a mark, UTF-16 shows in the zero byte of its first character, which in JSON is ASCII.
    if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
        return fromUtf16(bytes, bytes[0] == '\0');
    }
    return std::string(bytes);
}

std::string quoteForMessage(std::string_view text) {
    constexpr std::size_t kMaxShownBytes = 60;
    std::string shown = "'";
    while (!text.empty() && shown.size() <= kMaxShownBytes) {
        const std::size_t length = startsWithControl(text) ? 0 : characterLength(text);
        if (length == 0) {
            shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[0]));
        } else {
            shown += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return shown + (text.empty() ? "'" : "...'");
}

} // namespace opscope
