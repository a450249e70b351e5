#include "engine/traces/json_cursor.h"

#include "engine/errors.h"
#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace opscope {
namespace {

/// Far more than the longest name of a C++ kernel. The rest of a longer value is dropped.
constexpr std::size_t kMostTextBytes = 64 << 10;
constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
constexpr std::size_t kUnicodeEscapeBytes = 6;

bool isSpace(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

bool isWordPart(char c) {
    return isNamePart(c) || c == '.' || c == '-' || c == '+';
}

/// Moves the leading bytes that pass the test to `text`. False if more of them may follow.
template <class Test>
bool takeWhile(ReadBuffer& source, std::string& text, Test test) {
    const std::string_view bytes = source.bytes();
    const auto count = static_cast<std::size_t>(std::ranges::find_if_not(bytes, test) - bytes.begin());
    text.append(bytes.substr(0, std::min(count, kMostTextBytes - std::min(text.size(), kMostTextBytes))));
    source.consume(count);
    return count < bytes.size();
}

void replaceStrayBytes(std::string& text) {
    if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) - 1U < 0x7FU; })) {
        return;
    }
    std::string valid;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t length = rest.front() == '\0' ? 0 : characterLength(rest);
        valid += length == 0 ? kReplacement : rest.substr(0, length);
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    text = std::move(valid);
}

/// The UTF-16 unit of the \uXXXX that the bytes start with.
std::optional<unsigned> unitAt(std::string_view bytes) {
    if (bytes.size() < kUnicodeEscapeBytes || !bytes.starts_with("\\u")) {
        return std::nullopt;
    }
    unsigned unit = 0;
    const char* end = bytes.data() + kUnicodeEscapeBytes;
    return std::from_chars(bytes.data() + 2, end, unit, 16).ptr == end ? std::optional(unit) : std::nullopt;
}

} // namespace

JsonCursor::JsonCursor(ReadBuffer text, std::string path) : m_text(std::move(text)), m_path(std::move(path)) {}

void JsonCursor::fail(std::string_view problem) const {
    throw InputError(fmt::format("'{}', offset {}: {}", m_path, m_text.offset(), problem));
}

std::string_view JsonCursor::require(std::size_t count) {
    if (!m_text.fill(count)) {
        fail("the file is truncated: its JSON stops before the end");
    }
    return m_text.bytes();
}

char JsonCursor::peek() {
    for (; m_text.fill(1); m_text.consume(1)) {
        if (const char next = m_text.bytes().front(); !isSpace(next)) {
            return next;
        }
    }
    return '\0';
}

bool JsonCursor::isAtEnd() {
    return peek() == '\0' && m_text.bytes().empty();
}

bool JsonCursor::enter(char bracket) {
    if (peek() != bracket) {
        return false;
    }
    m_text.consume(1);
    m_hasJustEntered = true;
    return true;
}

bool JsonCursor::nextIn(char closer) {
    const bool isFirst = std::exchange(m_hasJustEntered, false);
    const bool hasComma = !isFirst && peek() == ',';
    m_text.consume(hasComma ? 1 : 0);
    if (peek() == closer) {
        m_text.consume(1);
        return false;
    }
    const std::string_view rest = require(1);
    if (!isFirst && !hasComma) {
        fail(fmt::format("the JSON is broken: expected ',' or '{}', found {}", closer,
                         quoteForMessage(rest.substr(0, 20))));
    }
    return true;
}

bool JsonCursor::nextItem() {
    return nextIn(']');
}

bool JsonCursor::nextKey(std::string& key) {
    if (!nextIn('}')) {
        return false;
    }
    if (peek() != '"') {
        fail("the JSON is broken: expected a key in double quotes");
    }
    readString(key);
    if (peek() != ':') {
        require(1);
        fail(fmt::format("the JSON is broken: expected ':' after the key {}", quoteForMessage(key)));
    }
    m_text.consume(1);
    return true;
}

void JsonCursor::read(std::string& text) {
    const char first = peek();
    if (first == '"') {
        readString(text);
        replaceStrayBytes(text);
    } else if (first == '{' || first == '[') {
        skip();
        text.clear();
    } else {
        readWord(text);
    }
}

void JsonCursor::skip() {
    // Counting brackets needs no stack, however deep they nest.
    std::int64_t depth = 0;
    do {
        const char next = peek();
        const bool opens = next == '{' || next == '[';
        const bool closes = next == '}' || next == ']';
        if (next == '"') {
            readString(m_skipped);
        } else if (opens || (depth > 0 && (closes || next == ',' || next == ':'))) {
            depth += (opens ? 1 : 0) - (closes ? 1 : 0);
            m_text.consume(1);
        } else {
            readWord(m_skipped);
        }
    } while (depth > 0);
}

void JsonCursor::readWord(std::string& text) {
    text.clear();
    require(1);
    while (!takeWhile(m_text, text, isWordPart)) {
        require(1);
    }
    if (text.empty()) {
        fail("the JSON is broken: expected a value, found " + quoteForMessage(m_text.bytes().substr(0, 20)));
    }
}

void JsonCursor::readString(std::string& text) {
    text.clear();
    m_text.consume(1);
    while (require(1).front() != '"') {
        if (m_text.bytes().front() == '\\') {
            readEscape(text);
            text.resize(std::min(text.size(), kMostTextBytes));
        }
        takeWhile(m_text, text, [](char c) { return c != '"' && c != '\\'; });
    }
    m_text.consume(1);
}

void JsonCursor::readEscape(std::string& text) {
    constexpr std::string_view kLetters = "\"\\/bfnrt";
    constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
    if (const std::size_t which = kLetters.find(require(2)[1]); which != std::string_view::npos) {
        text += kMeanings[which];
        m_text.consume(2);
        return;
    }
    // The two halves of a surrogate pair have to be decoded together.
    std::string units = "\xFE\xFF";
    for (bool needsMore = true; needsMore && units.size() < 6;) {
        m_text.fill(kUnicodeEscapeBytes);
        const std::optional<unsigned> unit = unitAt(m_text.bytes());
        if (!unit) {
            break;
        }
        units += {static_cast<char>(*unit >> 8U), static_cast<char>(*unit)};
        m_text.consume(kUnicodeEscapeBytes);
        needsMore = (*unit & 0xFC00U) == 0xD800U;
    }
    if (units.size() > 2) {
        text += decodeText(units);
    } else {
        // As in a Windows path that was written without escapes.
        text += '\\';
        m_text.consume(1);
    }
}

} // namespace opscope
