#include "engine/workload/json_value.h"

#include "engine/workload/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

class JsonWriter {
public:
    explicit JsonWriter(std::string& text) : m_text(text) {}

    void write(const JsonValue& value) const { std::visit(*this, static_cast<const JsonValue::variant&>(value)); }

    void operator()(std::monostate /*null*/) const { m_text += "null"; }
    void operator()(bool value) const { m_text += value ? "true" : "false"; }
    void operator()(std::int64_t value) const { m_text += std::to_string(value); }
    void operator()(std::uint64_t value) const { m_text += std::to_string(value); }

    void operator()(double value) const {
        if (!std::isfinite(value)) {
            // JSON has no such numbers, so they are spelt as in the output of `eval`.
            m_text += std::isnan(value) ? "\"nan\"" : fmt::format("\"{}\"", value);
            return;
        }
        const std::string digits = fmt::format("{}", value);
        m_text += digits;
        if (digits.find_first_of(".e") == std::string::npos) {
            m_text += ".0";
        }
    }

    void operator()(const std::string& value) const {
        m_text += '"';
        for (std::string_view rest = value; !rest.empty();) {
            const std::size_t length = characterLength(rest);
            if (length == 1) {
                writeAscii(rest[0]);
            } else {
                // Bytes that are not UTF-8 would make the whole file unreadable.
                m_text += length == 0 ? "\\ufffd" : rest.substr(0, length);
            }
            rest.remove_prefix(std::max<std::size_t>(length, 1));
        }
        m_text += '"';
    }

    void operator()(const JsonList& list) const {
        m_text += '[';
        for (const JsonValue& item : list) {
            m_text += &item == list.data() ? "" : ", ";
            write(item);
        }
        m_text += ']';
    }

    void operator()(const JsonObject& object) const {
        m_text += '{';
        for (const auto& entry : object) {
            m_text += &entry == object.data() ? "" : ", ";
            (*this)(entry.first);
            m_text += ": ";
            write(entry.second);
        }
        m_text += '}';
    }

private:
    void writeAscii(char c) const {
        constexpr std::string_view kEscaped = "\"\\\n\r\t";
        constexpr std::string_view kLetters = "\"\\nrt";
        if (const std::size_t which = kEscaped.find(c); which != std::string_view::npos) {
            m_text += '\\';
            m_text += kLetters[which];
        } else if (c < ' ') {
            m_text += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            m_text += c;
        }
    }

    std::string& m_text;
};

} // namespace

const JsonValue* findKey(const JsonObject& object, std::string_view key) {
    const auto found = std::ranges::find(object, key, &JsonObject::value_type::first);
    return found == object.end() ? nullptr : &found->second;
}

void setKey(JsonObject& object, std::string_view key, JsonValue value) {
    const auto found = std::ranges::find(object, key, &JsonObject::value_type::first);
    if (found == object.end()) {
        object.emplace_back(key, std::move(value));
    } else {
        found->second = std::move(value);
    }
}

void eraseKey(JsonObject& object, std::string_view key) {
    // The view may be of the very key that goes.
    std::erase_if(object, [name = std::string(key)](const auto& entry) { return entry.first == name; });
}

std::string toJson(const JsonValue& value) {
    std::string text;
    JsonWriter(text).write(value);
    return text;
}

} // namespace opscope
