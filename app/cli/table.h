#pragma once

#include <cstdint>
#include <string>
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

private:
    std::vector<Column> m_columns;
    std::vector<std::vector<std::string>> m_rows;
};

} // namespace opscope::cli
