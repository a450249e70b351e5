#include "engine/analysis/csv_table.h"

#include <fmt/core.h>

namespace opscope {

CsvTable::CsvTable(std::initializer_list<std::string_view> columns)
    : CsvTable(std::vector<std::string>(columns.begin(), columns.end())) {}

CsvTable::CsvTable(const std::vector<std::string>& columns) {
    addRow(JsonList(columns.begin(), columns.end()));
}

void CsvTable::addRow(const JsonList& cells) {
    for (const JsonValue& cell : cells) {
        m_text += &cell == cells.data() ? "" : ",";
        if (const auto* text = cell.as<std::string>()) {
            addText(*text);
        } else if (const auto* number = cell.as<double>()) {
            m_text += fmt::format("{}", *number);
        } else if (const auto* integer = cell.as<std::int64_t>()) {
            m_text += std::to_string(*integer);
        } else if (cell.as<std::monostate>() == nullptr) {
            addText(toJson(cell));
        }
    }
    m_text += '\n';
}

void CsvTable::addText(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');
    const bool looksLikeFormula = first != std::string_view::npos && text.find_first_of("=+-@\t\r\n", first) == first;
    // Some spreadsheets split at a semicolon or a tab, and would find a formula after it.
    const bool needsQuotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
    m_text += needsQuotes ? "\"" : "";
    m_text += looksLikeFormula ? "'" : "";
    for (const char letter : text) {
        m_text.append(letter == '"' ? 2 : 1, letter);
    }
    m_text += needsQuotes ? "\"" : "";
}

} // namespace opscope
