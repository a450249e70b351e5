#pragma once

#include "engine/workload/workload.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// A parsed expression. Operators are calls of the ops that they stand for: `a + b` is add(a, b), `-a` is neg(a),
/// `x[i]` is gather(x, i), and `x[a:b]` is slice(x, a, b) with an Omitted operand for a missing bound.
struct Expression {
    enum class Kind : std::uint8_t {
        Integer,   ///< `integer`, without a sign
        Float,     ///< `number`
        Boolean,   ///< `integer` is 0 or 1
        Reference, ///< `name` and `output`; also a bare word as a keyword's value
        Word,      ///< `name`, which was in quotes
        List,      ///< `operands`
        Call,      ///< the op `name`, on `operands`, with `keywords`
        Keyword,   ///< `name` = `operands[0]`
        Omitted,
    };

    Kind kind = Kind::Omitted;
    std::string name;
    int output = 0;
    std::uint64_t integer = 0;
    double number = 0;
    std::vector<Expression> operands;
    std::vector<Expression> keywords;
    /// Where it stands in the text, in bytes.
    std::size_t offset = 0;
    std::size_t length = 0;
};

/// Throws InputError with the column.
Expression parseExpression(std::string_view text);

/// The references that an expression reads, in the order of the text. Bare words after `dtype=` and `padding=` are
/// not among them.
std::vector<const Expression*> referencesIn(const Expression& expression);

} // namespace opscope
