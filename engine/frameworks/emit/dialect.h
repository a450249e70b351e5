#pragma once

#include "engine/frameworks/emit/python_text.h"
#include "engine/frameworks/ways.h"
#include "kernels/ops/op_code.h"

#include <map>

namespace opscope::emit {

/// How a library writes one op. In a pattern, `$0` is the first input as a tensor, and `#0` the same where a Python
/// number will do as well. `$dtype` is that of the result, `$device` the keyword that makes a tensor on the device,
/// and other words are the op's own.
struct Spelling {
    std::string_view pattern;
    /// Only where integers need another.
    std::string_view forIntegers;
};

/// What differs between the libraries of arrays. Python's operators and indexing serve where it has no entry.
struct Dialect {
    Framework library{};
    std::string_view module;
    std::string_view boolName;
    std::string_view axisKeyword;
    std::string_view keepKeyword;
    /// Of `$value`.
    std::string_view scalar;
    std::string_view fromNumPy;
    std::map<OpCode, Spelling> ops;

    std::string dtype(DType type) const;
};

/// pipefunc's is NumPy's.
const Dialect& dialectOf(Framework framework);

using Words = std::map<std::string, Expr, std::less<>>;

/// Puts each word in the place of its name. An empty one takes its comma with it.
Expr fillIn(std::string_view pattern, const Words& words);

} // namespace opscope::emit
