#pragma once

#include "engine/workload/json_value.h"
#include "kernels/ops/op_code.h"
#include "kernels/tensor/dtype.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opscope {

/// Stands in for Python's unbounded integers: wide enough for any step on the way to an int64.
__extension__ using WideInteger = __int128;

/// A number, boolean or word that has no dtype yet.
struct Literal {
    std::variant<bool, WideInteger, double, std::string> value;
    /// The expression over swept parameters that it came from, or nothing.
    std::string formula;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&value);
    }
    bool isSwept() const { return !formula.empty(); }
};

/// Nothing for null, a list or an object.
std::optional<Literal> literalFromJson(const JsonValue& json);
std::string describe(const Literal& literal);

/// The functions below throw OperandError.

/// Applies an operator as Python does. Nothing if the op is not an operator.
std::optional<Literal> foldOperator(OpCode op, std::span<const Literal> operands);

/// An integer, or a float that is whole.
std::optional<WideInteger> wholeNumber(const Literal& literal);
double realNumber(const Literal& literal);

/// The dtype of a literal that meets no tensor.
DType naturalDType(const Literal& literal);

enum class Conversion : std::uint8_t {
    /// It meets a tensor: no float becomes an integer, and bool stays apart.
    Strict,
    /// It is a value of const or fill: anything goes that keeps the value.
    Exact,
    /// As the cast op.
    Cast,
};

void appendElement(std::vector<std::byte>& bytes, const Literal& literal, DType dtype, Conversion conversion);

} // namespace opscope
