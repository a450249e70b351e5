#pragma once

#include "engine/readers/read_buffer.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace opscope {

/// Walks through JSON from front to back, and keeps only the value in hand. It gives numbers as their digits, and lets
/// pass what profilers are known to write and strict parsers refuse: a bare `inf`, a comma before a closing bracket,
/// and control characters or stray bytes in a string. Everything throws InputError with the offset of the fault.
class JsonCursor {
public:
    /// `path` is for messages.
    JsonCursor(ReadBuffer text, std::string path);

    /// The first character of what comes next, or 0 at the end of the text.
    char peek();
    bool isAtEnd();
    /// Steps into an object or a list, if `bracket` is what comes next.
    bool enter(char bracket);
    /// Moves to the value of the object's next key. After the last it steps out, and gives false.
    bool nextKey(std::string& key);
    /// The same for the next item of a list.
    bool nextItem();
    /// A string as valid UTF-8, or a number or a word as it is written. An object or a list reads as empty.
    void read(std::string& text);
    void skip();

    [[noreturn]] void fail(std::string_view problem) const;

private:
    bool nextIn(char closer);
    void readString(std::string& text);
    void readEscape(std::string& text);
    void readWord(std::string& text);
    /// The next bytes, of which there are at least `count`.
    std::string_view require(std::size_t count);

    ReadBuffer m_text;
    std::string m_path;
    std::string m_skipped;
    bool m_hasJustEntered = false;
};

} // namespace opscope
