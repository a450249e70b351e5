#pragma once

#include "kernels/host/host_kernel.h"
#include "kernels/ops/op_call.h"

#include <span>
#include <string_view>
#include <vector>

namespace opscope {

/// How an op relates its output to its operands. Batching and fusion have one rule for each kind.
enum class OpKind : std::uint8_t {
    Constant,
    Source,
    Pointwise,
    Reduction,
    /// Along one axis: argmin and argmax drop it, cumsum and sort keep it.
    ArgReduction,
    AlongAxis,
    MatMul,
    Convolution,
    /// The same elements in another shape; no kernel runs.
    View,
    Transpose,
    Concat,
    Gather,
    Update,
    /// Some of the rows along an axis: slice and mask.
    Selection,
    Range,
    Length,
    /// Passes time, so it is never merged, moved or dropped.
    Delay,
    Expression,
    Control,
    /// Runs a body over named axes.
    MapSpec,
    /// A tensor that is read from a file.
    FileSource,
    /// Gives a stream.
    Stage,
    /// Turns a stream into tensors.
    Sink,
    Internal,
};

enum class DTypeClass : std::uint8_t { Any, Numeric, Float, Integer, Bool };

bool accepts(DTypeClass accepted, DType dtype);

enum class Takes : std::uint8_t { Tensor, Stream, Path };

struct InputSpec {
    std::string_view name;
    DTypeClass accepted = DTypeClass::Any;
    /// All such inputs of one op have the same dtype, which a literal among them takes.
    bool sharesDType = true;
    Takes takes = Takes::Tensor;
};

enum class AttributeType : std::uint8_t {
    Integer,     ///< a number, text with an expression over parameters, or one of `choices`
    Number,      ///< the same, but it need not be whole
    Flag,        ///< true or false
    IntegerList, ///< a list of Integer
    Word,        ///< one of `choices`
    Values,      ///< a number, a boolean or nested lists of them
    Expression,  ///< text in the expression language
    Text,        ///< text that is taken as it stands, such as a path
    Json,        ///< a list or an object, which the op's own checker reads
};

struct AttributeSpec {
    std::string_view name;
    AttributeType type = AttributeType::Integer;
    std::string_view summary;
    /// What leaving it out means, for people. Empty if the attribute is required.
    std::string_view fallback;
    /// For a required attribute, the JSON that a new node starts with.
    std::string_view example;
    std::span<const std::string_view> choices;

    bool isRequired() const { return fallback.empty(); }
};

/// The C text of an elementwise op over the operands a, b and c.
struct Formula {
    std::string_view forFloats;
    std::string_view forIntegers;
    /// When integers cannot be computed, and what to say then. The message is empty if they always can.
    std::string_view fault;
    std::string_view faultMessage;
};

/// Everything that Opscope knows about one op.
struct OpDef {
    OpCode code{};
    std::string_view name;
    OpKind kind{};
    /// The heading in the palette and the reference. Empty for an op that cannot be drawn.
    std::string_view category;
    std::string_view summary;
    std::vector<InputSpec> inputs;
    /// Any number of further inputs like the last may follow.
    bool isVariadic = false;
    /// The fewest inputs, where that is not the size of `inputs`.
    int fewestInputs = -1;
    std::vector<AttributeSpec> attributes;
    /// The keys that hold bodies.
    std::vector<std::string_view> bodies;
    /// Gives the output's type, or throws OperandError. Sizes that depend on data come out unknown.
    TensorType (*infer)(const OpDef&, const OpAttributes&, OperandTypes) = nullptr;
    HostKernel (*prepareOnHost)(const OpCall&) = nullptr;
    Formula formula;
    bool givesBool = false;
    /// The rough time of one element, in additions.
    int cost = 1;

    bool isDrawable() const { return !category.empty(); }
    /// Whether some operands of this dtype have no result, as in an integer division by zero.
    bool canFault(DType dtype) const { return isInteger(dtype) && !formula.faultMessage.empty(); }
    std::size_t minimumInputs() const {
        return fewestInputs < 0 ? inputs.size() : static_cast<std::size_t>(fewestInputs);
    }
    const InputSpec& input(std::size_t index) const { return index < inputs.size() ? inputs[index] : inputs.back(); }
    const AttributeSpec* findAttribute(std::string_view key) const;
};

std::span<const OpDef> opTable();
const OpDef& opDef(OpCode code);
/// The op that can be drawn under this name, or null.
const OpDef* findOp(std::string_view name);

/// Checks the operands' dtypes against the op's row, then gives the output's type. Throws OperandError.
TensorType inferType(const OpDef& op, const OpAttributes& attributes, OperandTypes inputs);

} // namespace opscope
