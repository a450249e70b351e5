#pragma once

#include "engine/workload/json_value.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace opscope {

/// The text of a CSV file, built row by row. Floats read back exactly, and null is an empty cell. Text that a
/// spreadsheet would take for a formula gets an apostrophe in front.
class CsvTable {
public:
    explicit CsvTable(std::initializer_list<std::string_view> columns);
    explicit CsvTable(const std::vector<std::string>& columns);

    void addRow(const JsonList& cells);
    const std::string& text() const { return m_text; }

private:
    void addText(std::string_view text);

    std::string m_text;
};

/// Null for nothing.
template <class Number>
JsonValue cellOf(const std::optional<Number>& number) {
    return number ? JsonValue(*number) : JsonValue();
}

} // namespace opscope
