#pragma once

#include "engine/readers/number_text.h"

namespace opscope {

/// What one file means by a point and a comma in its numbers. It learns that from the first cell that shows it.
class Notation {
public:
    Notation() = default;
    Notation(std::optional<char> givenMark, char separator);

    /// The decimal mark. Until that is known it is a digit, which no scan takes for a mark.
    char mark() const { return m_mark; }
    bool isKnown() const { return m_mark != kUnknown; }

    /// Settles what the cell proves. 1,5 and 1.234,5 prove the decimal comma, but 1,234 proves nothing.
    void learn(std::string_view cell);
    /// The text for parsePlain, or nothing if the cell is no number. Throws RunError, which names no place, if it is
    /// a number whose value is in doubt.
    std::optional<std::string> read(std::string_view cell);

private:
    static constexpr char kUnknown = '0';

    char m_mark = kUnknown;
    /// Whether the other mark is known to stand between thousands.
    bool m_groupsThousands = false;
    /// Semicolons come from countries where 1.234 may well be a whole number.
    bool m_doubtsPoints = false;
};

} // namespace opscope
