#pragma once

#include <stdexcept>

namespace opscope {

/// The operands of an op do not fit it. Whoever knows the node adds its name.
class OperandError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An OperandError about sizes, as opposed to dtypes, ranks and attributes.
class ShapeError : public OperandError {
public:
    using OperandError::OperandError;
};

/// A kernel met data that it cannot compute with, such as an index out of range.
class KernelError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace opscope
