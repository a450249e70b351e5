#include "engine/readers/csv/notation.h"

#include "engine/errors.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

namespace opscope {

Notation::Notation(std::optional<char> givenMark, char separator)
    : m_mark(givenMark.value_or(kUnknown)), m_groupsThousands(givenMark.has_value()), m_doubtsPoints(separator == ';') {
}

void Notation::learn(std::string_view cell) {
    if (m_groupsThousands || cell.find_first_of(".,") == std::string_view::npos) {
        return;
    }
    const std::optional<PlainNumber> withPoint = toPlainNumber(cell, '.');
    const std::optional<PlainNumber> withComma = toPlainNumber(cell, ',');
    const char proven = withPoint ? '.' : ',';
    if (withPoint.has_value() != withComma.has_value() && (!isKnown() || m_mark == proven)) {
        m_mark = proven;
        m_groupsThousands = (withPoint ? withPoint : withComma)->hadRivalMark;
    }
}

std::optional<std::string> Notation::read(std::string_view cell) {
    learn(cell);
    std::optional<PlainNumber> number = toPlainNumber(cell, m_mark == ',' ? ',' : '.');
    if (!number) {
        if (toPlainNumber(cell, m_mark == ',' ? '.' : ',')) {
            throw RunError(fmt::format("{} does not fit the decimal mark '{}'; a file has one, which 'decimal' sets",
                                       quoteForMessage(cell), m_mark));
        }
        return std::nullopt;
    }
    const bool assumesPoint = !isKnown() && cell.find('.') != std::string_view::npos;
    if ((number->hadRivalMark && !m_groupsThousands) || (assumesPoint && m_doubtsPoints)) {
        throw RunError(fmt::format(R"(the mark in {} may start decimals or set thousands apart; set 'decimal' to "." )"
                                   R"(or ",")",
                                   quoteForMessage(cell)));
    }
    m_mark = assumesPoint ? '.' : m_mark;
    return std::move(number->text);
}

} // namespace opscope
