#include "engine/workload/expression_lexer.h"

#include "engine/errors.h"
#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <locale>
#include <sstream>

namespace opscope {
namespace {

using Kind = ExpressionToken::Kind;

/// A longer symbol comes before those that it starts with.
constexpr auto kSymbols =
    std::to_array<std::string_view>({"**", "//", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%",
                                     "@",  "<",  ">",  "=",  "(",  ")",  "[", "]", ",", ":", "."});

/// A symbol of other languages, and what to write instead.
struct ForeignSymbol {
    std::string_view text;
    std::string_view mend;
};

constexpr auto kForeignSymbols = std::to_array<ForeignSymbol>({
    {"<<", "multiply by a power of 2"},
    {">>", "divide by a power of 2 with '//'"},
    {"<>", "write '!='"},
    {"...", "an index or a slice always applies to axis 0"},
    {"&", "write 'and', which works on each element"},
    {"|", "write 'or', which works on each element"},
    {"^", "write '**' for a power, or '!=' for an exclusive or"},
    {"~", "write 'not'"},
    {"!", "write 'not'"},
    {"?", "write where(test, a, b)"},
    {"#", "put a remark in the node's label"},
    {";", "give each expression a node of its own"},
});

/// As in Python, a number too large for a double is infinite and one too small is 0.
double toDouble(const std::string& digits) {
    std::istringstream stream(digits);
    stream.imbue(std::locale::classic());
    double value = 0;
    return stream >> value ? value : std::numeric_limits<double>::infinity();
}

class Lexer {
public:
    Lexer(std::string_view text, std::size_t offset) : m_text(text), m_start(offset), m_at(offset) {}

    ExpressionToken read() {
        skipSpace();
        if (m_at == m_text.size()) {
            return token(Kind::End);
        }
        if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) {
            return readNumber();
        }
        if (isNameStart(peek())) {
            return readName();
        }
        return peek() == '\'' || peek() == '"' ? readQuoted() : readSymbol();
    }

private:
    char peek(std::size_t ahead = 0) const { return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0'; }
    std::string_view spelling() const { return m_text.substr(m_start, m_at - m_start); }
    ExpressionToken token(Kind kind) const { return {.kind = kind, .text = spelling(), .offset = m_start}; }
    [[noreturn]] void fail(std::string_view problem) const { failInExpression(m_text, m_start, problem); }

    void skipWhile(bool (*belongs)(char)) {
        while (belongs(peek())) {
            ++m_at;
        }
    }

    void skipSpace() {
        while (std::string_view(" \t\r\n\f").find(peek()) != std::string_view::npos ||
               (peek() == '\\' && (peek(1) == '\n' || peek(1) == '\r'))) {
            ++m_at;
        }
        m_start = m_at;
    }

    ExpressionToken readName() {
        skipWhile(isNamePart);
        const std::string_view name = spelling();
        // In `a and.5 < b` the digits are a number of their own.
        if (peek() == '.' && isDigit(peek(1)) && name != "and" && name != "or" && name != "not") {
            ++m_at;
            skipWhile(isNamePart);
        }
        return token(Kind::Name);
    }

    ExpressionToken readQuoted() {
        const std::size_t closing = m_text.find(peek(), m_at + 1);
        if (closing == std::string_view::npos) {
            fail("this quote is never closed");
        }
        m_at = closing + 1;
        return token(Kind::Quoted);
    }

    ExpressionToken readSymbol() {
        const std::string_view rest = m_text.substr(m_at);
        const auto* known = std::ranges::find_if(kSymbols, [rest](auto symbol) { return rest.starts_with(symbol); });
        const std::size_t knownLength = known == kSymbols.end() ? 0 : known->size();
        for (const auto& [text, mend] : kForeignSymbols) {
            if (text.size() > knownLength && rest.starts_with(text)) {
                fail(fmt::format("expressions have no '{}'; {}", text, mend));
            }
        }
        if (knownLength > 0) {
            m_at += knownLength;
            return token(Kind::Symbol);
        }
        const std::size_t length = characterLength(rest);
        fail(fmt::format("unexpected character {}{}", quoteForMessage(rest.substr(0, std::max<std::size_t>(length, 1))),
                         length == 1 ? "" : "; names, operators, quotes and spaces must be plain ASCII"));
    }

    /// Appends a run of digits, without the single underscores that may stand between them.
    void readDigits(std::string& digits, int base) {
        const auto fits = [base](char c) {
            return std::string_view("0123456789abcdef").find(lowerCase(c)) < static_cast<std::size_t>(base);
        };
        while (fits(peek())) {
            digits += peek();
            m_at += peek(1) == '_' && fits(peek(2)) ? 2 : 1;
        }
    }

    int readBasePrefix() {
        constexpr std::array kBases{16, 8, 2};
        const std::size_t which = std::string_view("xob").find(lowerCase(peek(1)));
        if (peek() != '0' || which == std::string_view::npos) {
            return 10;
        }
        m_at += peek(2) == '_' ? 3 : 2;
        return kBases[which];
    }

    void readFractionAndExponent(std::string& digits) {
        if (peek() == '.') {
            digits += m_text[m_at++];
            readDigits(digits, 10);
        }
        const std::size_t markLength = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
        if (lowerCase(peek()) == 'e' && isDigit(peek(markLength))) {
            digits += m_text.substr(m_at, markLength);
            m_at += markLength;
            readDigits(digits, 10);
        }
    }

    ExpressionToken readNumber() {
        const int base = readBasePrefix();
        std::string digits;
        readDigits(digits, base);
        const std::size_t wholeDigits = digits.size();
        if (base == 10) {
            readFractionAndExponent(digits);
        }
        if (digits.empty() || isNamePart(peek()) || peek() == '.') {
            skipWhile([](char c) { return isNamePart(c) || c == '.'; });
            fail(fmt::format("{} is neither a number nor a name; a product needs '*'", quoteForMessage(spelling())));
        }
        if (digits.size() == wholeDigits) {
            return integerToken(digits, base);
        }
        ExpressionToken result = token(Kind::Float);
        result.number = toDouble(digits);
        return result;
    }

    ExpressionToken integerToken(const std::string& digits, int base) const {
        ExpressionToken result = token(Kind::Integer);
        if (std::from_chars(digits.data(), digits.data() + digits.size(), result.integer, base).ec != std::errc()) {
            fail(fmt::format("{} does not fit in 64 bits; write it as a float, such as 1e20",
                             quoteForMessage(spelling())));
        }
        if (base == 10 && digits.front() == '0' && result.integer != 0) {
            fail(fmt::format("an integer cannot start with 0; write {}", result.integer));
        }
        return result;
    }

    std::string_view m_text;
    std::size_t m_start;
    std::size_t m_at;
};

} // namespace

ExpressionToken readExpressionToken(std::string_view text, std::size_t offset) {
    return Lexer(text, offset).read();
}

void failInExpression(std::string_view text, std::size_t offset, std::string_view problem) {
    const auto [line, column] = positionAt(text, offset);
    const bool hasLines = text.find('\n') != std::string_view::npos;
    throw InputError(fmt::format("{}column {} of the expression: {}", hasLines ? fmt::format("line {}, ", line) : "",
                                 column, problem));
}

} // namespace opscope
