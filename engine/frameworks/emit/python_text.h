#pragma once

#include "kernels/tensor/shape.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Pieces of Python's syntax.
namespace opscope::emit {

using Names = std::vector<std::string>;
using Lines = std::vector<std::string>;

/// From the loosest to the tightest.
enum class Precedence : std::uint8_t { Tuple, Lambda, Comparison, Or, And, Sum, Product, Unary, Power, Atom };

struct Expr {
    std::string text;
    Precedence precedence = Precedence::Atom;

    /// In parentheses if it binds less tightly than that.
    std::string at(Precedence least) const { return precedence < least ? "(" + text + ")" : text; }
    std::string atom() const { return at(Precedence::Atom); }
    std::string argument() const { return at(Precedence::Lambda); }
};

using Exprs = std::vector<Expr>;

Exprs exprsOf(const Names& names);
std::string commas(const Exprs& items);
std::string commas(const Names& items);
Expr tupleOf(const Exprs& items);
Expr oneOrTuple(const Exprs& items);
Expr listOf(const Exprs& items);
Expr callOf(const Expr& function, const Exprs& arguments);
Expr operation(const Expr& left, std::string_view sign, Precedence precedence, const Expr& right);

/// The inside of a string literal, in ASCII. Whatever the text is, it cannot end the literal or the line.
std::string escaped(std::string_view text);
Expr stringOf(std::string_view text);
/// A number, or nested lists of them.
Expr literalOf(const TensorType& type, std::span<const std::byte> bytes);
/// "[4, 3]", with `unknown` for a size that depends on data.
Expr sizesOf(const Shape& shape, std::string_view unknown = "None");

/// The same statement, in several lines if it is long.
Lines wrapped(const std::string& line);

} // namespace opscope::emit
