#include "engine/edit/value_text.h"

#include "engine/errors.h"
#include "engine/workload/params.h"
#include "engine/workload/text_pieces.h"
#include "kernels/ops/op_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

JsonValue jsonOrText(std::string_view text) {
    try {
        return parseJson(text);
    } catch (const InputError&) {
        return std::string(text);
    }
}

std::int64_t positiveInteger(std::string_view text) {
    const JsonValue value = parseScalarText(text);
    const auto* integer = value.as<std::int64_t>();
    if (integer == nullptr || *integer < 1) {
        throw InputError("a range takes whole numbers above 0, as in 1..4096 x4");
    }
    return *integer;
}

std::vector<std::string> expandRange(std::string_view text) {
    const std::size_t dots = text.find("..");
    const std::size_t times = text.find_first_of("x*", dots);
    const std::int64_t first = positiveInteger(text.substr(0, dots));
    const std::int64_t last = positiveInteger(text.substr(0, times).substr(dots + 2));
    const std::int64_t factor = times == std::string_view::npos ? 2 : positiveInteger(text.substr(times + 1));
    if (factor < 2 || last < first) {
        throw InputError("a range runs upwards by a factor of 2 or more, as in 1..4096 x4");
    }
    std::vector<std::string> values{std::to_string(first)};
    for (std::int64_t value = first; value <= last / factor;) {
        value *= factor;
        values.push_back(std::to_string(value));
    }
    return values;
}

/// The separators that cannot be seen, and what people call them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSeparatorNames{
    {{"tab", "\t"}, {"space", " "}, {"\\t", "\t"}, {"spaces", " "}}};

JsonValue parsePlainText(const AttributeSpec& attribute, std::string_view text) {
    if (attribute.name == "separator") {
        const std::string_view typed = text == " " || text == "\t" ? text : trimmed(text);
        const auto* named =
            std::ranges::find_if(kSeparatorNames, [&](const auto& each) { return each.first == typed; });
        text = named == kSeparatorNames.end() ? typed : named->second;
    } else {
        text = trimmed(text);
    }
    return text.empty() ? JsonValue() : JsonValue(std::string(text));
}

/// JSON, or a plain list such as `temp, rain`.
JsonValue parseJsonText(std::string_view text) {
    if (text.find_first_of("{\"") != std::string_view::npos) {
        return parseJson(text.starts_with('[') ? std::string(text) : fmt::format("[{}]", text));
    }
    JsonValue list = parseAttributeText({.type = AttributeType::IntegerList}, text);
    if (auto* entries = std::get_if<JsonList>(&list)) {
        for (JsonValue& entry : *entries) {
            entry = entry.as<std::int64_t>() == nullptr ? JsonValue(valueText(entry)) : entry;
        }
    }
    return list;
}

} // namespace

std::string valueText(const JsonValue& value) {
    if (const auto* text = value.as<std::string>()) {
        return *text;
    }
    if (const auto* list = value.as<JsonList>()) {
        return "[" + listText(*list) + "]";
    }
    return value.as<std::monostate>() != nullptr ? "" : toJson(value);
}

std::string listText(const JsonList& values) {
    std::vector<std::string> parts(values.size());
    std::ranges::transform(values, parts.begin(), valueText);
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> splitList(std::string_view text) {
    if (trimmed(text).empty()) {
        return {};
    }
    std::vector<std::string> parts(1);
    int depth = 0;
    for (const char letter : text) {
        depth += static_cast<int>(letter == '(' || letter == '[') - static_cast<int>(letter == ')' || letter == ']');
        if (letter == ',' && depth == 0) {
            parts.emplace_back();
        } else {
            parts.back() += letter;
        }
    }
    for (std::string& part : parts) {
        part = std::string(trimmed(part));
    }
    return parts;
}

JsonValue parseScalarText(std::string_view text) {
    text = trimmed(text);
    if (text.empty()) {
        return {};
    }
    JsonValue value = jsonOrText(text);
    const bool isScalar =
        value.as<JsonList>() == nullptr && value.as<JsonObject>() == nullptr && value.as<std::monostate>() == nullptr;
    return isScalar ? value : JsonValue(std::string(text));
}

std::string attributeText(const AttributeSpec& attribute, const JsonValue& value) {
    if (attribute.type == AttributeType::Json) {
        return toJson(value);
    }
    const std::string text = valueText(value);
    const auto* named = std::ranges::find_if(kSeparatorNames, [&](const auto& each) { return each.second == text; });
    return attribute.name == "separator" && named != kSeparatorNames.end() ? std::string(named->first) : text;
}

JsonValue parseAttributeText(const AttributeSpec& attribute, std::string_view text) {
    if (attribute.type == AttributeType::Text) {
        return parsePlainText(attribute, text);
    }
    text = trimmed(text);
    if (attribute.type == AttributeType::Json) {
        return parseJsonText(text);
    }
    if (attribute.type == AttributeType::Expression) {
        return std::string(text);
    }
    if (attribute.type == AttributeType::Values && !text.empty()) {
        return jsonOrText(text);
    }
    if (attribute.type != AttributeType::IntegerList || text.empty()) {
        return parseScalarText(text);
    }
    if (text.starts_with('[') && text.ends_with(']')) {
        text = text.substr(1, text.size() - 2);
    }
    JsonList entries;
    for (const std::string& part : splitList(text)) {
        if (!part.empty()) {
            entries.push_back(parseScalarText(part));
        }
    }
    return entries;
}

JsonList parseSweepText(const Params& params, std::string_view param, std::string_view text) {
    JsonList values;
    for (const std::string& part : splitList(text)) {
        for (const std::string& entry : part.find("..") == std::string::npos ? std::vector{part} : expandRange(part)) {
            if (entry.empty()) {
                continue;
            }
            JsonValue value = parseParamValue(params, param, entry);
            if (std::ranges::count(values, value) == 0) {
                values.push_back(std::move(value));
            }
        }
    }
    return values;
}

} // namespace opscope
