#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace opscope {

struct JsonValue;
using JsonList = std::vector<JsonValue>;
/// Keeps its keys in the order of the file.
using JsonObject = std::vector<std::pair<std::string, JsonValue>>;

// Where it inlines a move of this variant, GCC 12 warns about the alternatives that the value does not hold.
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// A JSON value that keeps 2 and 2.0 apart, in a header light enough to include everywhere.
/// The unsigned alternative holds only integers too large for the signed one.
struct JsonValue
    : std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, JsonList, JsonObject> {
    using variant::variant;

    /// The value if it is a T, else null.
    template <class T>
    const T* as() const {
        return std::get_if<T>(this);
    }
};

#ifndef __clang__
#pragma GCC diagnostic pop
#endif

/// The value under `key`, or null.
const JsonValue* findKey(const JsonObject& object, std::string_view key);
/// Replaces the value under `key` in its place, or appends it.
void setKey(JsonObject& object, std::string_view key, JsonValue value);
void eraseKey(JsonObject& object, std::string_view key);

/// Throws InputError with the line and column.
JsonValue parseJson(std::string_view text);
/// On one line, with floats in the fewest digits that read back exactly.
std::string toJson(const JsonValue& value);

} // namespace opscope
