#include "engine/check/op_checker.h"

#include "engine/workload/suggest.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace opscope {
namespace {

constexpr std::int64_t kLargestIndex = std::numeric_limits<std::int64_t>::max();

std::optional<Literal> foldLiterals(const OpDef& op, const Operands& operands) {
    std::vector<Literal> literals;
    for (const Operand& operand : operands) {
        if (!std::holds_alternative<Literal>(operand)) {
            return std::nullopt;
        }
        literals.push_back(std::get<Literal>(operand));
    }
    return foldOperator(op.code, literals);
}

int resolveAxis(std::int64_t axis, const TensorType& type) {
    if (axis < -type.rank() || axis >= type.rank()) {
        throw OperandError(
            fmt::format("there is no axis {} in {}, which has rank {}", axis, describe(type), type.rank()));
    }
    return static_cast<int>(axis < 0 ? axis + type.rank() : axis);
}

void resolvePermutation(OpAttributes& resolved, const Attributes& attributes, const TensorType& x) {
    std::vector<int> axes;
    if (attributes.has("axes")) {
        for (const Literal& entry : attributes.list("axes")) {
            axes.push_back(resolveAxis(integerOf(entry, "axes"), x));
        }
    } else {
        for (int axis = x.rank(); axis-- > 0;) {
            axes.push_back(axis);
        }
    }
    for (int axis = 0; axis < x.rank(); ++axis) {
        if (std::ranges::count(axes, axis) != 1) {
            throw OperandError(
                fmt::format("'axes' must hold each axis of {} once, but is [{}]", describe(x), fmt::join(axes, ", ")));
        }
    }
    std::ranges::transform(axes, resolved.axes.begin(), [](int axis) { return static_cast<std::int8_t>(axis); });
}

double resolveDelay(const Attributes& attributes) {
    constexpr double kLongestMicroseconds = 1e12;
    const double microseconds = realNumber(attributes.literal("us"));
    if (std::isnan(microseconds) || microseconds < 0 || microseconds > kLongestMicroseconds) {
        throw OperandError(fmt::format("'us' must be from 0 to {}, but is {}", kLongestMicroseconds, microseconds));
    }
    return microseconds;
}

Shape shapeOfLists(const AttributeValue& value) {
    Shape shape;
    for (const AttributeValue* level = &value; !level->literal; level = &level->items.front()) {
        shape.append(Dim{std::ssize(level->items)});
        if (level->items.empty()) {
            break;
        }
    }
    return shape;
}

void flatten(const AttributeValue& value, const Shape& shape, int axis, std::vector<const Literal*>& elements) {
    const bool isElement = axis == shape.rank();
    if (value.literal.has_value() != isElement || (!isElement && std::ssize(value.items) != shape.size(axis))) {
        throw OperandError(
            fmt::format("the lists in 'value' differ in length or depth; all must fit the shape {}", describe(shape)));
    }
    if (value.literal) {
        elements.push_back(&*value.literal);
    }
    for (const AttributeValue& item : value.items) {
        flatten(item, shape, axis + 1, elements);
    }
}

/// The dtype of literals that meet only each other.
DType commonDType(const std::vector<const Literal*>& literals) {
    DType common = literals.empty() ? DType::Int32 : naturalDType(*literals.front());
    for (const Literal* literal : literals) {
        common = naturalDType(*literal) == DType::Float32 ? DType::Float32 : common;
    }
    return common;
}

} // namespace

OpChecker::OpChecker(Program& program, const Params& params, std::string folder)
    : m_program(program), m_params(params), m_folder(std::move(folder)), m_builder(program.graph.values) {}

Operand OpChecker::apply(const OpDef& op, const Operands& operands, const Attributes& attributes,
                         const Origin& origin) {
    checkInputCount(op, operands.size());
    std::ranges::for_each(operands, [this](const Operand& operand) { requireTensor(operand); });
    if (std::optional<Literal> folded = foldLiterals(op, operands)) {
        return *folded;
    }
    const SiteId site = addSite(op, origin);
    if (op.kind == OpKind::Constant) {
        return writtenTensor(attributes, site);
    }
    if (op.kind == OpKind::Source) {
        return source(op, attributes, site);
    }
    if (const auto* literal = std::get_if<Literal>(&operands.front()); literal != nullptr && op.code == OpCode::Cast) {
        return scalar(*literal, attributes.dtype().value_or(DType::Float32), Conversion::Cast, site);
    }
    const ValueIds inputs = inputsOf(op, operands, site);
    OpAttributes resolved = resolve(op, attributes, inputs);
    if (const std::optional<Dim> size = knownSize(op, operands, inputs)) {
        resolved.shape.append(*size);
    }
    const ValueId result = m_builder.op(op.code, inputs, resolved, site);
    checkRank(m_builder.type(result));
    if (op.kind == OpKind::Length) {
        m_lengths.emplace(result, m_builder.shape(inputs.front())[0]);
    }
    return result;
}

Operand OpChecker::formula(const std::string& text, const Scope& scope, const Origin& origin) {
    return evaluate(parseExpression(text), scope, origin);
}

Operand OpChecker::evaluate(const Expression& expression, const Scope& scope, const Origin& origin) {
    if (std::optional<Literal> spelled = spelledLiteral(expression)) {
        return *spelled;
    }
    if (expression.kind == Expression::Kind::Reference) {
        return scope.find(Reference{expression.name, expression.output});
    }
    if (expression.kind == Expression::Kind::Call) {
        return call(expression, scope, origin);
    }
    throw OperandError("a list can only follow a keyword, as in shape=[2, 3]; write a tensor out in a const node");
}

Operand OpChecker::call(const Expression& expression, const Scope& scope, const Origin& origin) {
    const OpDef& op = requireOp(expression.name);
    if (op.inputs.empty() || !op.bodies.empty() || op.kind == OpKind::Stage || op.kind == OpKind::Sink) {
        throw OperandError(fmt::format("{} cannot be called in a formula; make it a node of its own", op.name));
    }
    Operands operands;
    for (const Expression& operand : expression.operands) {
        if (operand.kind == Expression::Kind::Omitted) {
            operands.emplace_back(Literal{WideInteger{operands.size() == 1 ? 0 : kLargestIndex}});
        } else {
            operands.push_back(evaluate(operand, scope, origin));
        }
    }
    checkInputCount(op, operands.size());
    return apply(op, operands, Attributes(op, expression.keywords, scope, m_params), origin);
}

SiteId OpChecker::addSite(const OpDef& op, const Origin& origin) {
    // A short formula can hold a thousand, and each takes a few kilobytes to check and plan.
    constexpr std::size_t kMostOps = 1'000'000;
    if (m_program.sites.size() >= kMostOps) {
        throw OperandError("a workload has at most 1,000,000 ops, counting those in formulas; use a map or a loop");
    }
    return m_program.sites.add({origin.path, std::string(op.name), SpanKind::Kernel, origin.device});
}

ValueId OpChecker::scalar(const Literal& literal, DType dtype, Conversion conversion, SiteId site) {
    Constant constant{{}, literal.isSwept()};
    appendElement(constant.bytes, literal, dtype, conversion);
    return m_builder.constant({dtype, {}}, std::make_shared<const Constant>(std::move(constant)), site);
}

ValueId OpChecker::writtenTensor(const Attributes& attributes, SiteId site) {
    const AttributeValue& value = attributes.value("value");
    TensorType type{DType::Int32, shapeOfLists(value)};
    checkRank(type);
    std::vector<const Literal*> elements;
    flatten(value, type.shape, 0, elements);
    type.dtype = attributes.dtype().value_or(commonDType(elements));
    Constant constant{{}, std::ranges::any_of(elements, &Literal::isSwept)};
    for (const Literal* element : elements) {
        appendElement(constant.bytes, *element, type.dtype,
                      attributes.has("dtype") ? Conversion::Exact : Conversion::Strict);
    }
    return m_builder.constant(type, std::make_shared<const Constant>(std::move(constant)), site);
}

ValueId OpChecker::source(const OpDef& op, const Attributes& attributes, SiteId site) {
    OpAttributes resolved;
    resolved.dtype = attributes.dtype().value_or(DType::Float32);
    resolved.seed = resolveSeed(attributes);
    resolveShape(resolved, attributes, false);
    ValueIds inputs;
    if (attributes.has("value")) {
        inputs.push_back(scalar(attributes.literal("value"), resolved.dtype, Conversion::Exact, site));
    } else if (!isFloat(resolved.dtype)) {
        throw OperandError(fmt::format("{} gives floats, not {}; scale its result and convert it with cast", op.name,
                                       dtypeName(resolved.dtype)));
    }
    return m_builder.op(op.code, inputs, resolved, site);
}

ValueIds OpChecker::inputsOf(const OpDef& op, const Operands& operands, SiteId site) {
    std::optional<DType> shared;
    std::vector<const Literal*> sharedLiterals;
    for (std::size_t index = 0; index < operands.size(); ++index) {
        const auto* value = std::get_if<ValueId>(&operands[index]);
        if (op.input(index).sharesDType && value == nullptr) {
            sharedLiterals.push_back(&std::get<Literal>(operands[index]));
        } else if (op.input(index).sharesDType && !shared) {
            shared = m_builder.type(*value).dtype;
        }
    }
    if (!shared) {
        const DType common = commonDType(sharedLiterals);
        shared = common == DType::Int32 && op.inputs.front().accepted == DTypeClass::Float ? DType::Float32 : common;
    }
    ValueIds inputs;
    for (std::size_t index = 0; index < operands.size(); ++index) {
        const InputSpec& spec = op.input(index);
        const auto* literal = std::get_if<Literal>(&operands[index]);
        if (literal != nullptr && spec.sharesDType) {
            inputs.push_back(scalar(*literal, *shared, Conversion::Strict, site));
        } else if (spec.accepted == DTypeClass::Integer) {
            inputs.push_back(this->index(operands[index], site));
        } else {
            inputs.push_back(denseTensor(operands[index], site));
        }
    }
    return inputs;
}

OpAttributes OpChecker::resolve(const OpDef& op, const Attributes& attributes, const ValueIds& inputs) {
    const TensorType& x = m_builder.type(inputs.front());
    OpAttributes resolved;
    if (op.kind == OpKind::Reduction && !attributes.has("axis")) {
        resolved.axisCount = x.rank();
    } else if (op.findAttribute("axis") != nullptr) {
        resolved.axis = resolveAxis(attributes.integer("axis", op.kind == OpKind::Concat ? 0 : -1), x);
    }
    resolved.keepDims = attributes.flag("keepdims");
    resolved.dtype = attributes.dtype().value_or(x.dtype);
    resolved.stride = attributes.atLeast("stride", 1, 1);
    resolved.samePadding = attributes.has("padding") && attributes.text("padding") == "same";
    if (attributes.has("shape")) {
        resolveShape(resolved, attributes, true);
    }
    if (attributes.has("us")) {
        resolved.microseconds = resolveDelay(attributes);
    }
    if (op.kind == OpKind::Transpose) {
        resolvePermutation(resolved, attributes, x);
    }
    return resolved;
}

void OpChecker::resolveShape(OpAttributes& resolved, const Attributes& attributes, bool allowsInferred) {
    for (const Literal& entry : attributes.list("shape")) {
        const std::int64_t size = integerOf(entry, "shape");
        if (size == -1 && allowsInferred && resolved.inferredAxis < 0) {
            resolved.inferredAxis = resolved.shape.rank();
            resolved.shape.append(Dim{1});
        } else if (size < 0) {
            throw OperandError(fmt::format("'shape' holds the size {}, but sizes cannot be negative{}", size,
                                           allowsInferred ? ", except for one -1" : ""));
        } else {
            resolved.shape.append(dimOf(entry, size));
        }
    }
}

/// The size of the result of arange or slice, where parameters fix it.
std::optional<Dim> OpChecker::knownSize(const OpDef& op, const Operands& operands, const ValueIds& inputs) {
    if (op.code == OpCode::Arange) {
        std::optional<Dim> count = knownCount(operands[0]);
        if (count && count->size < 0) {
            count->size = 0;
        }
        return count;
    }
    if (op.code != OpCode::Slice || m_builder.type(inputs[0]).rank() == 0) {
        return std::nullopt;
    }
    const Dim rows = m_builder.shape(inputs[0])[0];
    const std::optional<Dim> start = knownCount(operands[1]);
    const std::optional<Dim> stop = knownCount(operands[2]);
    if (!rows.isKnown() || !start || !stop) {
        return std::nullopt;
    }
    const bool isConstant = rows.isConstant() && start->isConstant() && stop->isConstant();
    return Dim{sliceLength(rows.size, start->size, stop->size), isConstant ? Symbol::None : Symbol::Anonymous};
}

/// The value of an integer literal, which may be negative, or the size that a `len` gave.
std::optional<Dim> OpChecker::knownCount(const Operand& operand) {
    if (const auto* literal = std::get_if<Literal>(&operand)) {
        if (literal->as<WideInteger>() == nullptr) {
            return std::nullopt;
        }
        return dimOf(*literal, integerOf(*literal, "size"));
    }
    const auto found = m_lengths.find(std::get<ValueId>(operand));
    // A size that depends on data is read back at run time, as passes renumber the symbols of such sizes.
    return found != m_lengths.end() && found->second.isKnown() ? std::optional(found->second) : std::nullopt;
}

Dim OpChecker::dimOf(const Literal& literal, std::int64_t size) {
    if (!literal.isSwept()) {
        return {size};
    }
    const auto [entry, isNew] = m_symbols.try_emplace(literal.formula);
    if (isNew) {
        entry->second = m_builder.values().newSymbol();
    }
    return {size, entry->second};
}

void checkInputCount(const OpDef& op, std::size_t count) {
    if (count >= op.minimumInputs() && (op.isVariadic || count <= op.inputs.size())) {
        return;
    }
    std::vector<std::string_view> names;
    names.reserve(op.inputs.size());
    for (const InputSpec& input : op.inputs) {
        names.push_back(input.name);
    }
    const std::string listed = names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", "));
    const bool mayBeAttribute = count > op.inputs.size() && !op.inputs.empty() && !op.attributes.empty();
    throw OperandError(fmt::format(
        "{} takes {}{} input(s){}, but has {}{}", op.name, op.isVariadic ? "at least " : "", op.minimumInputs(), listed,
        count,
        mayBeAttribute ? fmt::format("; give attributes by name, as in {}=...", op.attributes.front().name) : ""));
}

std::uint64_t resolveSeed(const Attributes& attributes) {
    if (!attributes.has("seed")) {
        return 0;
    }
    const std::optional<WideInteger> seed = wholeNumber(attributes.literal("seed"));
    if (!seed) {
        throw OperandError(fmt::format("'seed' must be whole, but is {}", describe(attributes.literal("seed"))));
    }
    return static_cast<std::uint64_t>(*seed);
}

void checkRank(const TensorType& type) {
    if (type.rank() > kMaxUserRank) {
        throw OperandError(
            fmt::format("the result would be {}, but a tensor has at most {} axes", describe(type), kMaxUserRank));
    }
}

const OpDef& requireOp(std::string_view name) {
    if (const OpDef* op = findOp(name)) {
        return *op;
    }
    std::vector<std::string_view> names;
    for (const OpDef& op : opTable()) {
        if (op.isDrawable()) {
            names.push_back(op.name);
        }
    }
    throw OperandError(fmt::format("there is no op '{}'{}", name, didYouMean(name, names)));
}

} // namespace opscope
