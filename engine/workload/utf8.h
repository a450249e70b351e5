#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opscope {

/// Whether the byte is one of those after the first of a character.
constexpr bool isContinuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// The bytes of the character that the text starts with, or 0 if it starts with none.
std::size_t characterLength(std::string_view text);
/// Of the bytes of exactly one character.
char32_t codePointOf(std::string_view character);
void appendUtf8(std::string& text, char32_t code);

/// A lone surrogate becomes ill-formed UTF-8, which the reader of the text then reports in its place.
std::string fromUtf16(std::string_view bytes, bool bigEndian);

} // namespace opscope
