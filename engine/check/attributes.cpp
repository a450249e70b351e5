#include "engine/check/attributes.h"

#include "engine/errors.h"
#include "engine/workload/suggest.h"
#include "kernels/tensor/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace opscope {
namespace {

using Kind = Expression::Kind;

const AttributeSpec& requireSpec(const OpDef& op, std::string_view key, bool isNodeKey) {
    if (const AttributeSpec* spec = op.findAttribute(key)) {
        return *spec;
    }
    std::vector<std::string_view> names;
    names.reserve(op.attributes.size());
    for (const AttributeSpec& spec : op.attributes) {
        names.push_back(spec.name);
    }
    const std::string known = names.empty() ? "it has none" : fmt::format("it has {}", fmt::join(names, ", "));
    if (isNodeKey) {
        names.insert(names.end(), {"inputs", "label", "pos", "device"});
        names.insert(names.end(), op.bodies.begin(), op.bodies.end());
    }
    throw OperandError(fmt::format("{} has no attribute '{}' ({}){}", op.name, key, known, didYouMean(key, names)));
}

Literal evaluate(const Expression& expression, const Scope& scope, std::string_view key) {
    if (std::optional<Literal> spelled = spelledLiteral(expression)) {
        return *spelled;
    }
    if (expression.kind == Kind::Reference) {
        const Operand operand = scope.find(Reference{expression.name, expression.output});
        if (const auto* literal = std::get_if<Literal>(&operand)) {
            return *literal;
        }
        throw OperandError(
            fmt::format("'{}' takes numbers and parameters, but '{}' is a tensor here", key, expression.name));
    }
    const OpDef* op = expression.kind == Kind::Call ? findOp(expression.name) : nullptr;
    if (op != nullptr && op->kind == OpKind::Pointwise && op->inputs.size() == expression.operands.size() &&
        expression.keywords.empty()) {
        std::vector<Literal> operands;
        operands.reserve(expression.operands.size());
        for (const Expression& operand : expression.operands) {
            operands.push_back(evaluate(operand, scope, key));
        }
        if (std::optional<Literal> result = foldOperator(op->code, operands)) {
            return *result;
        }
    }
    throw OperandError(fmt::format("'{}' takes only numbers, parameters and operators on them", key));
}

AttributeValue valueOf(const Expression& expression, const Scope& scope, std::string_view key) {
    if (expression.kind != Kind::List) {
        return {evaluate(expression, scope, key), {}};
    }
    AttributeValue list;
    for (const Expression& item : expression.operands) {
        list.items.push_back(valueOf(item, scope, key));
    }
    return list;
}

AttributeValue valueOf(const JsonValue& json, const Scope& scope, std::string_view key) {
    if (const auto* text = json.as<std::string>()) {
        try {
            return valueOf(parseExpression(*text), scope, key);
        } catch (const InputError& error) {
            throw OperandError(fmt::format("in '{}': {}", key, error.problem()));
        }
    }
    AttributeValue value{literalFromJson(json), {}};
    if (const auto* items = json.as<JsonList>()) {
        for (const JsonValue& item : *items) {
            value.items.push_back(valueOf(item, scope, key));
        }
    } else if (!value.literal) {
        throw OperandError(fmt::format("'{}' takes numbers, but found {}", key, toJson(json)));
    }
    return value;
}

AttributeValue choiceOf(const std::string& word, const AttributeSpec& spec, const Params& params) {
    const std::string choice = resolveWord(word, params);
    if (std::ranges::find(spec.choices, choice) == spec.choices.end()) {
        throw OperandError(fmt::format("'{}' must be one of {}, but is '{}'{}", spec.name,
                                       fmt::join(spec.choices, ", "), choice,
                                       didYouMean(choice, {spec.choices.begin(), spec.choices.end()})));
    }
    return {Literal{choice}, {}};
}

AttributeValue valueOfKey(const AttributeSpec& spec, const JsonValue& json, const Scope& scope, const Params& params) {
    const auto* text = json.as<std::string>();
    switch (spec.type) {
    case AttributeType::Json:
        return {.json = &json};
    case AttributeType::Word:
    case AttributeType::Expression:
    case AttributeType::Text:
        if (text == nullptr) {
            throw OperandError(fmt::format("'{}' must be text in quotes, but is {}", spec.name, toJson(json)));
        }
        return spec.type == AttributeType::Word ? choiceOf(*text, spec, params) : AttributeValue{Literal{*text}, {}};
    default:
        if (text != nullptr && std::ranges::find(spec.choices, *text) != spec.choices.end()) {
            return {Literal{*text}, {}};
        }
        return valueOf(json, scope, spec.name);
    }
}

} // namespace

Attributes::Attributes(const OpDef& op, const JsonObject& keys, const Scope& scope, const Params& params) {
    for (const auto& [key, json] : keys) {
        if (key == "device" || key.starts_with("x_")) {
            continue;
        }
        const AttributeSpec& spec = requireSpec(op, key, true);
        m_values[spec.name] = valueOfKey(spec, json, scope, params);
    }
    requireAll(op);
}

Attributes::Attributes(const OpDef& op, const std::vector<Expression>& keywords, const Scope& scope,
                       const Params& params) {
    for (const Expression& keyword : keywords) {
        const AttributeSpec& spec = requireSpec(op, keyword.name, false);
        if (has(spec.name)) {
            throw OperandError(fmt::format("{} is given '{}' twice", op.name, spec.name));
        }
        const Expression& given = keyword.operands.front();
        if (spec.type != AttributeType::Word) {
            m_values[spec.name] = valueOf(given, scope, spec.name);
        } else if (given.kind == Kind::Reference || given.kind == Kind::Word) {
            m_values[spec.name] = choiceOf(given.name, spec, params);
        } else {
            throw OperandError(fmt::format("'{}' must be one of {}", spec.name, fmt::join(spec.choices, ", ")));
        }
    }
    requireAll(op);
}

void Attributes::requireAll(const OpDef& op) const {
    for (const AttributeSpec& spec : op.attributes) {
        if (spec.isRequired() && !has(spec.name)) {
            throw OperandError(
                fmt::format("{} needs the attribute '{}', for example {}", op.name, spec.name, spec.example));
        }
    }
}

const Literal& Attributes::literal(std::string_view key) const {
    const std::optional<Literal>& single = value(key).literal;
    if (!single) {
        throw OperandError(fmt::format("'{}' takes one value, but found a list", key));
    }
    return *single;
}

const std::string& Attributes::text(std::string_view key) const {
    return std::get<std::string>(literal(key).value);
}

bool Attributes::flag(std::string_view key, bool fallback) const {
    if (!has(key)) {
        return fallback;
    }
    if (const auto* truth = literal(key).as<bool>()) {
        return *truth;
    }
    throw OperandError(fmt::format("'{}' must be true or false, but is {}", key, describe(literal(key))));
}

std::int64_t Attributes::integer(std::string_view key, std::int64_t fallback) const {
    return has(key) ? integerOf(literal(key), key) : fallback;
}

std::int64_t Attributes::atLeast(std::string_view key, std::int64_t least, std::int64_t fallback) const {
    const std::int64_t number = integer(key, fallback);
    if (has(key) && number < least) {
        throw OperandError(fmt::format("'{}' must be at least {}, but is {}", key, least, number));
    }
    return number;
}

std::vector<Literal> Attributes::list(std::string_view key) const {
    const AttributeValue& given = value(key);
    std::vector<Literal> entries;
    for (const AttributeValue& item : given.items) {
        if (item.literal) {
            entries.push_back(*item.literal);
        }
    }
    if (given.literal || entries.size() != given.items.size()) {
        throw OperandError(fmt::format("'{}' must be a flat list of integers, such as [1, 0]", key));
    }
    if (entries.size() > kMaxUserRank) {
        throw OperandError(
            fmt::format("'{}' has {} entries, but a tensor has at most {} axes", key, entries.size(), kMaxUserRank));
    }
    return entries;
}

std::optional<DType> Attributes::dtype() const {
    return has("dtype") ? findDType(text("dtype")) : std::nullopt;
}

std::int64_t integerOf(const Literal& literal, std::string_view key) {
    const std::optional<WideInteger> whole = wholeNumber(literal);
    using Limits = std::numeric_limits<std::int64_t>;
    if (!whole || *whole < Limits::min() || *whole > Limits::max()) {
        throw OperandError(fmt::format("'{}' takes whole numbers of at most 64 bits, but found {}{}", key,
                                       describe(literal), literal.isSwept() ? " from " + literal.formula : ""));
    }
    return static_cast<std::int64_t>(*whole);
}

std::string resolveWord(const std::string& word, const Params& params) {
    const JsonValue* param = findKey(params, word);
    return param != nullptr && param->as<std::string>() != nullptr ? *param->as<std::string>() : word;
}

std::optional<Literal> spelledLiteral(const Expression& expression) {
    switch (expression.kind) {
    case Kind::Integer:
        return Literal{WideInteger{expression.integer}};
    case Kind::Float:
        return Literal{expression.number};
    case Kind::Boolean:
        return Literal{expression.integer != 0};
    case Kind::Word:
        return Literal{expression.name};
    default:
        return std::nullopt;
    }
}

} // namespace opscope
