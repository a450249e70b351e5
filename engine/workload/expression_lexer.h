#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace opscope {

struct ExpressionToken {
    enum class Kind : std::uint8_t {
        Integer, ///< `integer`
        Float,   ///< `number`
        Name,    ///< also a keyword, or a reference with its output: "y.1"
        Quoted,  ///< with its quotes
        Symbol,
        End,
    };

    Kind kind = Kind::End;
    std::string_view text;
    std::size_t offset = 0;
    std::uint64_t integer = 0;
    double number = 0;

    std::size_t end() const { return offset + text.size(); }
};

/// The first token at or after `offset`. Throws InputError with the column.
ExpressionToken readExpressionToken(std::string_view text, std::size_t offset);

/// Throws InputError with the column, and with the line if there are several.
[[noreturn]] void failInExpression(std::string_view text, std::size_t offset, std::string_view problem);

} // namespace opscope
