#pragma once

#include "engine/check/scope.h"
#include "engine/workload/expression.h"
#include "kernels/ops/op_table.h"

namespace opscope {

/// A literal, or a list of further values.
struct AttributeValue {
    std::optional<Literal> literal;
    std::vector<AttributeValue> items;
    /// In place of both, for an attribute of the type Json.
    const JsonValue* json = nullptr;
};

/// The attributes of one op, from a node's keys or a call's keywords, checked against the op's row and evaluated.
/// Everything here throws OperandError.
class Attributes {
public:
    Attributes(const OpDef& op, const JsonObject& keys, const Scope& scope, const Params& params);
    Attributes(const OpDef& op, const std::vector<Expression>& keywords, const Scope& scope, const Params& params);

    bool has(std::string_view key) const { return m_values.contains(key); }
    const AttributeValue& value(std::string_view key) const { return m_values.at(key); }
    const Literal& literal(std::string_view key) const;
    const std::string& text(std::string_view key) const;
    /// Whether a numeric attribute holds one of its op's `choices` instead.
    bool isWord(std::string_view key) const { return has(key) && literal(key).as<std::string>() != nullptr; }
    const JsonValue& json(std::string_view key) const { return *value(key).json; }
    bool flag(std::string_view key, bool fallback = false) const;
    std::int64_t integer(std::string_view key, std::int64_t fallback) const;
    std::int64_t atLeast(std::string_view key, std::int64_t least, std::int64_t fallback) const;
    std::vector<Literal> list(std::string_view key) const;
    std::optional<DType> dtype() const;

private:
    void requireAll(const OpDef& op) const;

    std::map<std::string_view, AttributeValue> m_values;
};

/// The value of an attribute, or of an entry in it, that has to be an integer.
std::int64_t integerOf(const Literal& literal, std::string_view key);

/// The word itself, or the word held by the parameter of that name.
std::string resolveWord(const std::string& word, const Params& params);

/// The literal that an Integer, Float, Boolean or Word expression spells.
std::optional<Literal> spelledLiteral(const Expression& expression);

} // namespace opscope
