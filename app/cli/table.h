#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opscope::cli {

/// Text in aligned columns under a line of headings. A column with nothing in it is left out.
class Table {
public:
    enum class Align : std::uint8_t { Left, Right };

    struct Column {
        std::string heading;
        Align align = Align::Left;
    };

    explicit Table(std::vector<Column> columns) : m_columns(std::move(columns)) {}

    /// Cells that are missing at the end are empty.
    void addRow(std::vector<std::string> cells);
    std::string text() const;
    std::string markdown() const;

private:
    std::vector<Column> m_columns;
    std::vector<std::vector<std::string>> m_rows;
};

inline constexpr Table::Align kRight = Table::Align::Right;

/// On one line, with all escaped that Markdown or GitHub would take for markup.
std::string asMarkdown(std::string_view text);

} // namespace opscope::cli
