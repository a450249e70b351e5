#include "engine/check/literal.h"

#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace opscope {
namespace {

using Number = decltype(Literal::value);

std::string_view operatorSign(OpCode op) {
    using enum OpCode;
    constexpr std::array<std::pair<OpCode, std::string_view>, 17> kSigns{{{Neg, "-"},
                                                                          {Add, "+"},
                                                                          {Sub, "-"},
                                                                          {Mul, "*"},
                                                                          {Div, "/"},
                                                                          {FloorDiv, "//"},
                                                                          {Mod, "%"},
                                                                          {Pow, "**"},
                                                                          {Lt, "<"},
                                                                          {Le, "<="},
                                                                          {Gt, ">"},
                                                                          {Ge, ">="},
                                                                          {Eq, "=="},
                                                                          {Ne, "!="},
                                                                          {And, "and"},
                                                                          {Or, "or"},
                                                                          {Not, "not "}}};
    const auto* found = std::ranges::find(kSigns, op, &std::pair<OpCode, std::string_view>::first);
    return found == kSigns.end() ? "" : found->second;
}

void refuseWord(const Literal& literal) {
    if (const auto* word = literal.as<std::string>()) {
        throw OperandError(fmt::format("expected a number, but found the word '{}'", *word));
    }
}

void requireInRange(bool overflowed) {
    if (overflowed) {
        throw OperandError("a number in the formula grows too large");
    }
}

void requireDivisor(bool isZero) {
    if (isZero) {
        throw OperandError("the formula divides a number by zero");
    }
}

WideInteger integerPower(WideInteger base, WideInteger exponent) {
    WideInteger result = 1;
    for (; exponent > 0; exponent >>= 1) {
        requireInRange((exponent & 1) != 0 && __builtin_mul_overflow(result, base, &result));
        requireInRange(exponent > 1 && __builtin_mul_overflow(base, base, &base));
    }
    return result;
}

WideInteger foldIntegers(OpCode op, WideInteger a, WideInteger b) {
    WideInteger result = 0;
    switch (op) {
    case OpCode::Add:
        requireInRange(__builtin_add_overflow(a, b, &result));
        return result;
    case OpCode::Sub:
        requireInRange(__builtin_sub_overflow(a, b, &result));
        return result;
    case OpCode::Mul:
        requireInRange(__builtin_mul_overflow(a, b, &result));
        return result;
    case OpCode::Pow:
        return integerPower(a, b);
    default:
        break;
    }
    requireDivisor(b == 0);
    if (b == -1) {
        return op == OpCode::Mod ? 0 : foldIntegers(OpCode::Sub, 0, a);
    }
    const bool roundsDown = a % b != 0 && (a < 0) != (b < 0);
    return op == OpCode::Mod ? a % b + (roundsDown ? b : 0) : a / b - (roundsDown ? 1 : 0);
}

double floatPower(double a, double b) {
    requireDivisor(a == 0 && b < 0);
    const double result = std::pow(a, b);
    if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(result)) {
        throw OperandError(fmt::format("{} ** {} is not a finite real number", a, b));
    }
    return result;
}

double foldFloats(OpCode op, double a, double b) {
    switch (op) {
    case OpCode::Add:
        return a + b;
    case OpCode::Sub:
        return a - b;
    case OpCode::Mul:
        return a * b;
    case OpCode::Pow:
        return floatPower(a, b);
    default:
        break;
    }
    requireDivisor(b == 0);
    if (op == OpCode::Div) {
        return a / b;
    }
    const double rest = std::fmod(a, b);
    const bool roundsDown = rest != 0 && (a < 0) != (b < 0);
    if (op == OpCode::Mod) {
        return roundsDown ? rest + b : std::copysign(rest, b);
    }
    return std::copysign(std::rint((a - rest) / b) - (roundsDown ? 1 : 0), a / b);
}

template <class T>
bool compare(OpCode op, T a, T b) {
    switch (op) {
    case OpCode::Lt:
        return a < b;
    case OpCode::Le:
        return a <= b;
    case OpCode::Gt:
        return a > b;
    case OpCode::Ge:
        return a >= b;
    case OpCode::Eq:
        return a == b;
    default:
        return a != b;
    }
}

/// Wide enough to compare an int64 with a float exactly.
long double comparable(const Literal& literal) {
    const auto* integer = literal.as<WideInteger>();
    return integer != nullptr ? static_cast<long double>(*integer) : realNumber(literal);
}

bool foldLogic(OpCode op, const Literal& a, const Literal& b) {
    for (const Literal* operand : {&a, &b}) {
        if (operand->as<bool>() == nullptr) {
            throw OperandError(fmt::format("and, or and not take true or false, but found {}", describe(*operand)));
        }
    }
    if (op == OpCode::Not) {
        return !*a.as<bool>();
    }
    return op == OpCode::And ? *a.as<bool>() && *b.as<bool>() : *a.as<bool>() || *b.as<bool>();
}

Number fold(OpCode op, const Literal& a, const Literal& b) {
    refuseWord(a);
    refuseWord(b);
    if (op == OpCode::And || op == OpCode::Or || op == OpCode::Not) {
        return foldLogic(op, a, b);
    }
    const bool isComparison = op >= OpCode::Lt && op <= OpCode::Ne;
    if (isComparison && a.as<bool>() != nullptr && b.as<bool>() != nullptr) {
        return compare(op, *a.as<bool>(), *b.as<bool>());
    }
    if (a.as<bool>() != nullptr || b.as<bool>() != nullptr) {
        throw OperandError(fmt::format("'{}' takes no bool here; convert it with cast", operatorSign(op)));
    }
    const auto* left = a.as<WideInteger>();
    const auto* right = b.as<WideInteger>();
    const bool areIntegers = left != nullptr && right != nullptr;
    if (isComparison) {
        return areIntegers ? compare(op, *left, *right) : compare(op, comparable(a), comparable(b));
    }
    if (op == OpCode::Neg) {
        return areIntegers ? Number(foldIntegers(OpCode::Sub, 0, *left)) : Number(-realNumber(a));
    }
    if (areIntegers && op != OpCode::Div && (op != OpCode::Pow || *right >= 0)) {
        return foldIntegers(op, *left, *right);
    }
    return foldFloats(op, realNumber(a), realNumber(b));
}

std::string formulaOf(std::string_view sign, std::span<const Literal> operands) {
    if (std::ranges::none_of(operands, &Literal::isSwept)) {
        return {};
    }
    const auto text = [](const Literal& operand) {
        const std::string plain = operand.isSwept() ? operand.formula : describe(operand);
        return plain.find(' ') == std::string::npos ? plain : "(" + plain + ")";
    };
    std::string formula = operands.size() == 1 ? fmt::format("{}{}", sign, text(operands[0]))
                                               : fmt::format("{} {} {}", text(operands[0]), sign, text(operands[1]));
    // A chain of nodes that each read the last one twice would double the text at every step.
    constexpr std::size_t kLongestFormula = 60;
    return formula.size() > kLongestFormula ? "..." : formula;
}

[[noreturn]] void refuseConversion(const Literal& literal, DType dtype) {
    throw OperandError(fmt::format("{} does not fit in {}; use a wider dtype, with cast for a literal",
                                   describe(literal), dtypeName(dtype)));
}

template <class T>
T toInteger(const Literal& literal, DType dtype, Conversion conversion) {
    using Limits = std::numeric_limits<T>;
    if (const auto* real = literal.as<double>(); real != nullptr && conversion == Conversion::Cast) {
        if (std::isnan(*real)) {
            return 0;
        }
        if (*real >= static_cast<double>(Limits::max())) {
            return Limits::max();
        }
        return static_cast<T>(std::max(*real, static_cast<double>(Limits::min())));
    }
    const std::optional<WideInteger> whole = wholeNumber(literal);
    if (!whole || (literal.as<double>() != nullptr && conversion == Conversion::Strict)) {
        throw OperandError(fmt::format("the float {} meets {}; write an integer, or convert the tensor with cast",
                                       describe(literal), dtypeName(dtype)));
    }
    if (conversion != Conversion::Cast && (*whole < Limits::min() || *whole > Limits::max())) {
        refuseConversion(literal, dtype);
    }
    return static_cast<T>(*whole);
}

template <class T>
T toElement(const Literal& literal, DType dtype, Conversion conversion) {
    if (const auto* truth = literal.as<bool>()) {
        return static_cast<T>(*truth);
    }
    const double real = realNumber(literal);
    if constexpr (std::is_same_v<T, std::uint8_t>) {
        if (conversion == Conversion::Exact && real != 0 && real != 1) {
            refuseConversion(literal, dtype);
        }
        return real != 0 ? 1 : 0;
    } else if constexpr (std::is_integral_v<T>) {
        return toInteger<T>(literal, dtype, conversion);
    } else {
        const auto element = static_cast<T>(comparable(literal));
        if (conversion != Conversion::Cast && std::isfinite(real) && !std::isfinite(element)) {
            refuseConversion(literal, dtype);
        }
        return element;
    }
}

} // namespace

std::optional<Literal> literalFromJson(const JsonValue& json) {
    if (const auto* truth = json.as<bool>()) {
        return Literal{*truth};
    }
    if (const auto* integer = json.as<std::int64_t>()) {
        return Literal{WideInteger{*integer}};
    }
    if (const auto* large = json.as<std::uint64_t>()) {
        return Literal{WideInteger{*large}};
    }
    if (const auto* real = json.as<double>()) {
        return Literal{*real};
    }
    if (const auto* word = json.as<std::string>()) {
        return Literal{*word};
    }
    return std::nullopt;
}

std::string describe(const Literal& literal) {
    if (const auto* word = literal.as<std::string>()) {
        return "'" + *word + "'";
    }
    std::string text = std::visit([](const auto& value) { return fmt::format("{}", value); }, literal.value);
    const bool looksWhole = text.find_first_not_of("-0123456789") == std::string::npos;
    return literal.as<double>() != nullptr && looksWhole ? text + ".0" : text;
}

std::optional<Literal> foldOperator(OpCode op, std::span<const Literal> operands) {
    const std::string_view sign = operatorSign(op);
    if (sign.empty()) {
        return std::nullopt;
    }
    return Literal{fold(op, operands.front(), operands.back()), formulaOf(sign, operands)};
}

std::optional<WideInteger> wholeNumber(const Literal& literal) {
    if (const auto* integer = literal.as<WideInteger>()) {
        return *integer;
    }
    const auto* real = literal.as<double>();
    if (real != nullptr && std::abs(*real) < 1e30 && *real == std::floor(*real)) {
        return static_cast<WideInteger>(*real);
    }
    return std::nullopt;
}

double realNumber(const Literal& literal) {
    if (const auto* integer = literal.as<WideInteger>()) {
        return static_cast<double>(*integer);
    }
    if (const auto* real = literal.as<double>()) {
        return *real;
    }
    throw OperandError(fmt::format("expected a number, but found {}", describe(literal)));
}

DType naturalDType(const Literal& literal) {
    refuseWord(literal);
    if (literal.as<bool>() != nullptr) {
        return DType::Bool;
    }
    return literal.as<double>() != nullptr ? DType::Float32 : DType::Int32;
}

void appendElement(std::vector<std::byte>& bytes, const Literal& literal, DType dtype, Conversion conversion) {
    refuseWord(literal);
    if (conversion == Conversion::Strict && (literal.as<bool>() != nullptr) != (dtype == DType::Bool)) {
        throw OperandError(fmt::format("{} meets {}, but bool does not mix with numbers; convert one with cast",
                                       describe(literal), dtypeName(dtype)));
    }
    visitDType(dtype, [&](auto zero) {
        const auto element = toElement<decltype(zero)>(literal, dtype, conversion);
        bytes.resize(bytes.size() + sizeof element);
        std::memcpy(&bytes[bytes.size() - sizeof element], &element, sizeof element);
    });
}

} // namespace opscope
