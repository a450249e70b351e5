#include "engine/frameworks/emit/script_writer.h"
#include "kernels/ops/op_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace opscope::emit {
namespace {

struct Operator {
    std::string_view sign;
    Precedence precedence{};
};

const std::map<OpCode, Operator> kOperators{
    {OpCode::Neg, {"-", Precedence::Unary}},
    {OpCode::Not, {"~", Precedence::Unary}},
    {OpCode::Add, {"+", Precedence::Sum}},
    {OpCode::Sub, {"-", Precedence::Sum}},
    {OpCode::Mul, {"*", Precedence::Product}},
    {OpCode::Div, {"/", Precedence::Product}},
    {OpCode::FloorDiv, {"//", Precedence::Product}},
    {OpCode::Mod, {"%", Precedence::Product}},
    {OpCode::Pow, {"**", Precedence::Power}},
    {OpCode::And, {"&", Precedence::And}},
    {OpCode::Or, {"|", Precedence::Or}},
    {OpCode::Lt, {"<", Precedence::Comparison}},
    {OpCode::Le, {"<=", Precedence::Comparison}},
    {OpCode::Gt, {">", Precedence::Comparison}},
    {OpCode::Ge, {">=", Precedence::Comparison}},
    {OpCode::Eq, {"==", Precedence::Comparison}},
    {OpCode::Ne, {"!=", Precedence::Comparison}},
};

Expr integer(std::int64_t value) {
    return {std::to_string(value)};
}

class OpWriter {
public:
    OpWriter(ScriptWriter& writer, const Node& node)
        : m_writer(writer), m_node(node), m_attributes(node.attributes), m_result(writer.type(node.outputs[0])),
          m_first(writer.type(node.inputs[0])), m_isTensorFlow(writer.context().uses(Framework::TensorFlow)) {}

    Expr write() {
        switch (opDef(m_node.op).kind) {
        case OpKind::Pointwise:
            return pointwise();
        case OpKind::Reduction:
        case OpKind::ArgReduction:
        case OpKind::AlongAxis:
            return spell({{"$0", input(0)}, {"$axis", axisKeywords()}});
        case OpKind::Concat:
            return spell({{"$value", listOf(m_writer.tensors(m_node.inputs))}, {"$axis", axisKeywords()}});
        case OpKind::MatMul:
            return matmul();
        case OpKind::Convolution:
            return convolution();
        case OpKind::Transpose:
            return transpose();
        case OpKind::Gather:
            return gather();
        case OpKind::Update:
            return update();
        case OpKind::Selection:
            return m_node.op == OpCode::Mask ? mask() : slice();
        case OpKind::Range:
            return spell({{"$value", m_result.shape.isKnown() ? integer(m_result.shape.size(0)) : atLeastZero()}});
        case OpKind::Length:
            return spell({{"$0", input(0)}, {"$along", integer(m_attributes.axis)}});
        default:
            return m_node.op == OpCode::Dense ? dense() : reshape();
        }
    }

private:
    Expr input(std::size_t index) { return m_writer.tensor(m_node.inputs[index]); }
    Expr spell(Words words) const { return m_writer.spell(m_node.op, m_result.dtype, std::move(words)); }
    Expr spell(std::string_view pattern, Words words) const {
        return m_writer.spell(pattern, m_result.dtype, std::move(words));
    }

    /// A number takes its dtype from the tensor that it meets, so it has to meet one.
    Expr numberIfPossible(std::size_t index) {
        const std::size_t other = m_node.inputs.size() - (index + 1 == m_node.inputs.size() ? 2 : 1);
        const bool isPossible = m_node.inputs.size() > 1 && !m_writer.number(m_node.inputs[other]) &&
                                m_writer.type(m_node.inputs[index]).dtype != DType::Bool;
        return isPossible ? m_writer.numberOrTensor(m_node.inputs[index]) : input(index);
    }

    Expr pointwise() {
        const auto found = kOperators.find(m_node.op);
        if (found == kOperators.end()) {
            Words words;
            for (std::size_t index = 0; index < m_node.inputs.size(); ++index) {
                words[fmt::format("${}", index)] = input(index);
                words[fmt::format("#{}", index)] = numberIfPossible(index);
            }
            return spell(std::move(words));
        }
        const auto [sign, precedence] = found->second;
        if (precedence == Precedence::Unary) {
            return {std::string(sign) + input(0).at(Precedence::Power), precedence};
        }
        const auto operand = [&](std::size_t index) {
            const bool ordersBools = m_first.dtype == DType::Bool && (sign[0] == '<' || sign[0] == '>');
            return ordersBools && m_isTensorFlow ? spell("tf.cast($0, tf.int32)", {{"$0", input(index)}})
                                                 : numberIfPossible(index);
        };
        return operation(operand(0), sign, precedence, operand(1));
    }

    Expr axisKeywords() const {
        const bool isReduction = opDef(m_node.op).kind == OpKind::Reduction;
        const int count = isReduction ? m_attributes.axisCount : 1;
        if (isReduction && count == m_first.rank() && (count == 0 || !m_attributes.keepDims)) {
            return {};
        }
        Exprs axes;
        for (int offset = 0; offset < count; ++offset) {
            axes.push_back(integer(m_attributes.axis + offset));
        }
        const Dialect& dialect = m_writer.dialect();
        return {fmt::format("{}={}", dialect.axisKeyword, oneOrTuple(axes).argument()) +
                (m_attributes.keepDims ? fmt::format(", {}=True", dialect.keepKeyword) : "")};
    }

    Expr matmul() {
        const bool isLeftVector = m_first.rank() == 1;
        const bool isRightVector = m_writer.type(m_node.inputs[1]).rank() == 1;
        if (!m_isTensorFlow || (!isLeftVector && !isRightVector)) {
            return operation(input(0), "@", Precedence::Product, input(1));
        }
        const Words words{{"$0", input(0)}, {"$1", input(1)}};
        if (isLeftVector) {
            return spell(isRightVector ? "tf.tensordot($0, $1, 1)" : "tf.linalg.matvec($1, $0, transpose_a=True)",
                         words);
        }
        return spell("tf.linalg.matvec($0, $1)", words);
    }

    /// What "same" adds before and after one axis of the image.
    Expr padsOf(int axis) const {
        const Dim size = m_first.shape[m_first.rank() - 3 + axis];
        const Dim window = m_writer.shape(m_node.inputs[1])[axis];
        if (!m_attributes.samePadding) {
            return {"[0, 0]"};
        }
        if (!size.isKnown() || !window.isKnown()) {
            m_writer.refuse(m_node, "its padding depends on data");
        }
        const std::int64_t steps = (size.size + m_attributes.stride - 1) / m_attributes.stride;
        const std::int64_t total =
            std::max<std::int64_t>(((steps - 1) * m_attributes.stride) + window.size - size.size, 0);
        return listOf({integer(total / 2), integer(total - (total / 2))});
    }

    Expr convolution() {
        const bool knowsPadding = m_isTensorFlow || m_writer.context().uses(Framework::Jax);
        const bool needsBatch = knowsPadding && m_first.rank() == 3;
        const Expr call = spell({{"$0", needsBatch ? Expr{input(0).atom() + "[None]"} : input(0)},
                                 {"$1", input(1)},
                                 {"$stride", integer(m_attributes.stride)},
                                 {"$padding", stringOf(m_attributes.samePadding ? "SAME" : "VALID")},
                                 {"$pads", knowsPadding ? Expr() : listOf({padsOf(0), padsOf(1)})}});
        return needsBatch ? Expr{call.text + "[0]"} : call;
    }

    Expr transpose() {
        if (m_first.rank() < 2) {
            return input(0);
        }
        Exprs axes;
        for (const std::int8_t axis : std::span(m_attributes.axes).first(static_cast<std::size_t>(m_first.rank()))) {
            axes.push_back(integer(axis));
        }
        return spell({{"$0", input(0)}, {"$axes", listOf(axes)}});
    }

    Expr reshape() {
        Shape wanted = m_attributes.shape;
        if (m_attributes.inferredAxis >= 0) {
            wanted[m_attributes.inferredAxis] = Dim::unknown();
        }
        if (m_result.shape.isKnown() || m_attributes.batchRank == 0) {
            return spell(
                {{"$0", input(0)}, {"$shape", sizesOf(m_result.shape.isKnown() ? m_result.shape : wanted, "-1")}});
        }
        return spell("$0.reshape([*$0.shape[:$rank], *$shape])", {{"$0", m_writer.named(m_node.inputs[0])},
                                                                  {"$rank", integer(m_attributes.batchRank)},
                                                                  {"$shape", sizesOf(wanted, "-1")}});
    }

    Expr dense() {
        if (m_writer.context().hasRaggedTensors()) {
            return spell("$0.to_tensor()", {{"$0", input(0)}});
        }
        return stacked(m_writer, input(0), m_result);
    }

    /// TensorFlow's gather and scatter take no negative index.
    Expr indexFromFront(const Expr& tensor) {
        const ValueId index = m_node.inputs[1];
        const std::optional<Expr>& number = m_writer.number(index);
        if (number && !number->text.starts_with('-')) {
            return *number;
        }
        const Expr rows = m_first.shape[0].isKnown()
                              ? integer(m_first.shape.size(0))
                              : m_writer.spell("tf.shape($0, $dtype)[0]", m_writer.type(index).dtype, {{"$0", tensor}});
        return operation(m_writer.numberOrTensor(index), "%", Precedence::Product, rows);
    }

    Expr gather() {
        const ValueId index = m_node.inputs[1];
        if (m_attributes.batchRank > 0) {
            return callOf({"gather_each"}, {input(0), input(1), integer(m_attributes.batchRank)});
        }
        if (m_writer.number(index)) {
            return subscript(m_writer.number(index)->text);
        }
        if (m_isTensorFlow) {
            const Expr tensor = m_first.shape[0].isKnown() ? input(0) : m_writer.named(m_node.inputs[0]);
            return spell({{"$0", tensor}, {"$index", indexFromFront(tensor)}});
        }
        // PyTorch reads a scalar index back to Python, which neither vmap nor the compiler can follow.
        const Context& context = m_writer.context();
        if (context.uses(Framework::Torch) && m_writer.type(index).rank() == 0 &&
            (context.isInVmap || context.staging != Staging::None)) {
            return spell("$0[$1[None]][0]", {{"$0", input(0)}, {"$1", input(1)}});
        }
        return subscript(input(1).text);
    }

    Expr update() {
        if (m_attributes.batchRank > 0) {
            return callOf({"updated_each"}, {input(0), input(1), input(2), integer(m_attributes.batchRank)});
        }
        if (!m_isTensorFlow) {
            return spell({{"$0", input(0)},
                          {"$1", input(1)},
                          {"$index", m_writer.numberOrTensor(m_node.inputs[1])},
                          {"$2", input(2)},
                          {"#2", m_writer.numberOrTensor(m_node.inputs[2])}});
        }
        const Shape row = m_first.shape.from(1);
        const Expr tensor = m_first.shape.isKnown() ? input(0) : m_writer.named(m_node.inputs[0]);
        const Expr sizes = row.isKnown() ? sizesOf(row) : spell("tf.shape($0)[1:]", {{"$0", tensor}});
        const Expr value = sameShape(row, m_writer.shape(m_node.inputs[2]))
                               ? input(2)
                               : callOf({"tf.broadcast_to"}, {input(2), sizes});
        return spell({{"$0", tensor}, {"$index", indexFromFront(tensor)}, {"$value", value}});
    }

    Expr subscript(const std::string& index) {
        std::string before;
        for (int axis = 0; opDef(m_node.op).kind == OpKind::Selection && axis < m_attributes.axis; ++axis) {
            before += ":, ";
        }
        return {fmt::format("{}[{}{}]", input(0).atom(), before, index)};
    }

    Expr mask() { return m_isTensorFlow ? spell({{"$0", input(0)}, {"$1", input(1)}}) : subscript(input(1).text); }

    Expr slice() {
        const auto bound = [&](std::size_t index, std::int64_t open) {
            const std::string text = m_writer.numberOrTensor(m_node.inputs[index]).text;
            return text == std::to_string(open) ? "" : text;
        };
        return subscript(bound(1, 0) + ":" + bound(2, std::numeric_limits<std::int64_t>::max()));
    }

    Expr atLeastZero() {
        const Expr zero = spell(m_writer.dialect().scalar, {{"$value", integer(0)}});
        return m_writer.spell(OpCode::Maximum, m_result.dtype,
                              {{"$0", input(0)}, {"#0", input(0)}, {"$1", zero}, {"#1", integer(0)}});
    }

    ScriptWriter& m_writer;
    const Node& m_node;
    const OpAttributes& m_attributes;
    const TensorType& m_result;
    const TensorType& m_first;
    bool m_isTensorFlow;
};

} // namespace

Expr stacked(const ScriptWriter& writer, const Expr& rows, const TensorType& result) {
    if (result.shape.size(0) > 0) {
        return writer.spell(OpCode::Stack, result.dtype, {{"$value", rows}});
    }
    return callOf({"stack_or"}, {rows, {fmt::format("{}.stack", writer.dialect().module)}, writer.zeros(result)});
}

void writeTensorOp(ScriptWriter& writer, const Node& node) {
    if (node.op == OpCode::Len && writer.shape(node.inputs[0])[node.attributes.axis].isKnown()) {
        writer.bindNumber(node.outputs[0], integer(writer.shape(node.inputs[0]).size(node.attributes.axis)));
    } else {
        writer.define(node, OpWriter(writer, node).write());
    }
}

} // namespace opscope::emit
