#include "engine/workload/attribute_formulas.h"

#include "kernels/ops/op_table.h"

#include <algorithm>

namespace opscope {
namespace {

template <class Value, class Text>
void collectTexts(Value& value, std::vector<Text*>& texts) {
    if (auto* text = std::get_if<std::string>(&value)) {
        texts.push_back(text);
    } else if (auto* items = std::get_if<JsonList>(&value)) {
        for (auto& item : *items) {
            collectTexts(item, texts);
        }
    }
}

/// As in the features of a TFRecord.
template <class Value, class Text>
void collectShapes(Value& value, std::vector<Text*>& texts) {
    if (auto* items = std::get_if<JsonList>(&value)) {
        for (auto& item : *items) {
            collectShapes(item, texts);
        }
    } else if (auto* object = std::get_if<JsonObject>(&value)) {
        if (const auto shape = std::ranges::find(*object, "shape", &JsonObject::value_type::first);
            shape != object->end()) {
            collectTexts(shape->second, texts);
        }
    }
}

bool isWord(const AttributeSpec& spec, const JsonValue& value) {
    const auto* text = value.as<std::string>();
    return spec.type == AttributeType::Word || spec.type == AttributeType::Text ||
           (text != nullptr && std::ranges::count(spec.choices, *text) > 0);
}

template <class Text, class Node>
std::vector<Text*> formulasOf(Node& node) {
    std::vector<Text*> texts;
    const OpDef* op = findOp(node.op);
    for (auto& [key, value] : node.attributes) {
        const AttributeSpec* spec = op != nullptr ? op->findAttribute(key) : nullptr;
        if (spec == nullptr || spec->type == AttributeType::Expression || isWord(*spec, value)) {
            continue;
        }
        if (spec->type == AttributeType::Json) {
            collectShapes(value, texts);
        } else {
            collectTexts(value, texts);
        }
    }
    return texts;
}

} // namespace

std::vector<const std::string*> attributeFormulas(const DrawnNode& node) {
    return formulasOf<const std::string>(node);
}

std::vector<std::string*> attributeFormulas(DrawnNode& node) {
    return formulasOf<std::string>(node);
}

} // namespace opscope
