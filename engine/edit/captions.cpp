#include "engine/edit/captions.h"

#include "engine/edit/names.h"
#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "kernels/ops/op_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

std::string shortText(const JsonValue& value) {
    const auto* integer = value.as<std::int64_t>();
    return integer == nullptr ? valueText(value) : formatCount(static_cast<double>(*integer));
}

/// The factor between each value and the next, or 0 if there is no one factor.
std::int64_t commonFactor(const JsonList& values) {
    std::int64_t factor = 0;
    for (std::size_t index = 1; index < values.size(); ++index) {
        const auto* before = values[index - 1].as<std::int64_t>();
        const auto* after = values[index].as<std::int64_t>();
        if (before == nullptr || after == nullptr || *before < 1 || *after % *before != 0 ||
            (factor != 0 && *after / *before != factor)) {
            return 0;
        }
        factor = *after / *before;
    }
    return factor;
}

std::string axisText(const SweepAxis& axis) {
    std::vector<std::string> values(axis.values.size());
    std::ranges::transform(axis.values, values.begin(), shortText);
    if (values.size() <= 3) {
        return fmt::format("{} = {}", axis.param, fmt::join(values, ", "));
    }
    const std::int64_t factor = commonFactor(axis.values);
    return fmt::format("{} = {} … {}, {}", axis.param, values.front(), values.back(),
                       factor > 1 ? fmt::format("×{}", factor) : fmt::format("{} values", values.size()));
}

/// Paths shrink to the file's name, and features to theirs.
std::string briefText(const AttributeSpec& attribute, const JsonValue& value) {
    std::string text = attribute.type == AttributeType::Text ? attributeText(attribute, value) : valueText(value);
    if (attribute.name == "path" || attribute.name == "pattern") {
        return text.substr(text.rfind('/') + 1);
    }
    if (const auto* list = value.as<JsonList>(); list != nullptr && attribute.name == "features") {
        JsonList names;
        for (const JsonValue& feature : *list) {
            const JsonValue* name =
                feature.as<JsonObject>() == nullptr ? nullptr : findKey(*feature.as<JsonObject>(), "name");
            names.push_back(name == nullptr ? JsonValue(std::string("?")) : *name);
        }
        return valueText(names);
    }
    std::ranges::replace(text, '\n', ' ');
    return text;
}

/// A stage's numbers mean little without their keys.
bool showsKey(const OpDef& op, const AttributeSpec& attribute) {
    if (attribute.name == "path") {
        return false;
    }
    return !attribute.isRequired() || (op.kind == OpKind::Stage && attribute.type == AttributeType::Integer);
}

} // namespace

std::string nodeText(const DrawnNode& node) {
    const OpDef* op = findOp(node.op);
    if (op != nullptr && op->kind == OpKind::MapSpec) {
        std::string text = node.op + " " + formulaOf(node);
        for (const char* key : {"executor", "storage"}) {
            const JsonValue* value = findKey(node.attributes, key);
            text += value == nullptr ? "" : ", " + valueText(*value);
        }
        return text;
    }
    if (!formulaKey(node).empty()) {
        return op->kind == OpKind::Expression ? formulaOf(node) : node.op + " " + formulaOf(node);
    }
    std::vector<std::string> parts;
    parts.reserve(node.inputs.size() + node.attributes.size());
    for (const JsonValue& input : node.inputs) {
        parts.push_back(input.as<std::monostate>() != nullptr ? "?" : valueText(input));
    }
    for (const auto& [key, value] : node.attributes) {
        const AttributeSpec* attribute = op == nullptr ? nullptr : op->findAttribute(key);
        if (attribute != nullptr) {
            parts.push_back((showsKey(*op, *attribute) ? key + "=" : "") + briefText(*attribute, value));
        }
    }
    // A card names its op in full beside its title.
    const std::string name = node.bodies.empty() && op != nullptr ? node.op.substr(node.op.find('.') + 1) : node.op;
    return fmt::format("{}({})", name, fmt::join(parts, ", "));
}

std::string sweepText(const Sweep& sweep) {
    std::vector<std::string> axes(sweep.size());
    std::ranges::transform(sweep, axes.begin(), axisText);
    return fmt::format("{}", fmt::join(axes, "; "));
}

} // namespace opscope
