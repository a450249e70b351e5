#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace opscope {

/// Both count from 1, and columns count characters, as editors do.
struct TextPosition {
    std::size_t line = 1;
    std::size_t column = 1;
};

TextPosition positionAt(std::string_view text, std::size_t offset);

/// A file's bytes as UTF-8 without a byte order mark. UTF-16, which Windows tools write, is converted.
std::string decodeText(std::string_view bytes);

/// A user's text in single quotes, fit for a message: cut short if it is long, and with unprintable bytes as \xNN.
std::string quoteForMessage(std::string_view text);

/// Unlike the functions of <cctype>, these do not depend on the locale.
constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool isNameStart(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
constexpr bool isNamePart(char c) {
    return isNameStart(c) || isDigit(c);
}
constexpr char lowerCase(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

} // namespace opscope
