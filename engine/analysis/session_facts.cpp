#include "engine/analysis/session_facts.h"

#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// Such as a device: "cuda:0 (model: A100, memory: 40 GiB)".
std::string describeObject(const JsonObject& object) {
    std::string name;
    std::string details;
    for (const auto& [label, text] : sessionFacts(object)) {
        if (label == "name") {
            name = text;
        } else {
            details += fmt::format("{}{}: {}", details.empty() ? "" : ", ", label, text);
        }
    }
    return name.empty() || details.empty() ? name + details : fmt::format("{} ({})", name, details);
}

std::string textOf(const JsonValue& value) {
    if (const auto* text = value.as<std::string>()) {
        return *text;
    }
    if (const auto* isOn = value.as<bool>()) {
        return *isOn ? "yes" : "no";
    }
    if (const auto* number = value.as<double>()) {
        return fmt::format("{:g}", *number);
    }
    if (const auto* list = value.as<JsonList>()) {
        std::string joined;
        for (const JsonValue& item : *list) {
            joined += (joined.empty() ? "" : ", ") + textOf(item);
        }
        return joined;
    }
    if (const auto* object = value.as<JsonObject>()) {
        return describeObject(*object);
    }
    return value.as<std::monostate>() != nullptr ? "" : toJson(value);
}

SessionFact factOf(std::string key, const JsonValue& value) {
    std::string text = textOf(value);
    const auto* real = value.as<double>();
    const auto* whole = value.as<std::int64_t>();
    if (key.ends_with("_bytes") && whole != nullptr) {
        key.erase(key.rfind('_'));
        text = formatBytes(*whole);
    } else if (key.ends_with("_ns") && (real != nullptr || whole != nullptr)) {
        key.erase(key.rfind('_'));
        text = formatDuration(real != nullptr ? *real : static_cast<double>(*whole));
    } else if (key == "precision" && real != nullptr) {
        text = fmt::format("{:g}%", *real * 100);
    }
    std::ranges::replace(key, '_', ' ');
    return {std::move(key), std::move(text)};
}

} // namespace

std::vector<SessionFact> sessionFacts(const JsonObject& fields) {
    std::vector<SessionFact> facts;
    for (const auto& [key, value] : fields) {
        if (SessionFact fact = factOf(key, value); !fact.second.empty()) {
            facts.push_back(std::move(fact));
        }
    }
    return facts;
}

} // namespace opscope
