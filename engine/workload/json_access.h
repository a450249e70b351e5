#pragma once

#include "engine/workload/json_value.h"

#include <optional>

namespace opscope {

/// Nothing unless it is a number.
inline std::optional<double> numberIn(const JsonValue& value) {
    if (const auto* integer = value.as<std::int64_t>()) {
        return static_cast<double>(*integer);
    }
    if (const auto* large = value.as<std::uint64_t>()) {
        return static_cast<double>(*large);
    }
    const auto* number = value.as<double>();
    return number != nullptr ? std::optional(*number) : std::nullopt;
}

/// Null unless the value is an object that has a T under the key.
template <class T>
const T* memberOf(const JsonValue& value, std::string_view key) {
    const auto* object = value.as<JsonObject>();
    const JsonValue* member = object != nullptr ? findKey(*object, key) : nullptr;
    return member != nullptr ? member->as<T>() : nullptr;
}

/// Empty unless the value is an object that has a string under the key.
inline std::string textUnder(const JsonValue& value, std::string_view key) {
    const auto* text = memberOf<std::string>(value, key);
    return text != nullptr ? *text : "";
}

template <class Value>
JsonValue orNull(const std::optional<Value>& value) {
    return value ? JsonValue(*value) : JsonValue();
}

inline JsonValue orNull(const std::string& text) {
    return text.empty() ? JsonValue() : JsonValue(text);
}

} // namespace opscope
