#pragma once

#include "engine/workload/json_value.h"
#include "engine/workload/source_text.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Parsed JSON that remembers where each key and value stood, so that whoever finds one wrong can say where it is.
/// Values and keys are known by their addresses inside `root()`. Every failure is an InputError that blames `node`.
class JsonDocument {
public:
    /// Throws InputError with the line and column. Repeated keys are kept, for `rejectRepeatedKeys` to report.
    explicit JsonDocument(std::string_view bytes);

    const JsonValue& root() const { return m_root; }
    TextPosition positionOf(const JsonValue& value) const;

    [[noreturn]] void failAtValue(const JsonValue& value, std::string_view node, std::string_view problem) const;
    [[noreturn]] void failAtKey(const std::string& key, std::string_view node, std::string_view problem) const;

    /// Looks at the object's own keys only.
    void rejectRepeatedKeys(const JsonObject& object, std::string_view node) const;
    void rejectRepeatedKeysWithin(const JsonValue& value, std::string_view node) const;

private:
    std::string m_text;
    JsonValue m_root;
    /// The offset of every key and value, in the order of the text.
    std::vector<std::size_t> m_offsets;
};

} // namespace opscope
