#include "app/cli/table.h"

#include "app/cli/output.h"
#include "engine/workload/utf8.h"

#include <algorithm>

namespace opscope::cli {
namespace {

/// In characters, not in bytes of UTF-8.
std::size_t widthOf(const std::string& text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, isContinuation));
}

} // namespace

void Table::addRow(std::vector<std::string> cells) {
    cells.resize(m_columns.size());
    std::ranges::transform(cells, cells.begin(), onOneLine);
    m_rows.push_back(std::move(cells));
}

std::string Table::text() const {
    std::vector<std::string> lines(m_rows.size() + 1);
    for (std::size_t index = 0; index < m_columns.size(); ++index) {
        const Column& column = m_columns[index];
        std::size_t width = 0;
        for (const std::vector<std::string>& row : m_rows) {
            width = std::max(width, widthOf(row[index]));
        }
        if (width == 0) {
            continue;
        }
        width = std::max(width, widthOf(column.heading));
        for (std::size_t line = 0; line < lines.size(); ++line) {
            const std::string& cell = line == 0 ? column.heading : m_rows[line - 1][index];
            const std::string padding(width - widthOf(cell), ' ');
            lines[line] += (column.align == Align::Left ? cell + padding : padding + cell) + "  ";
        }
    }
    std::string text;
    for (const std::string& line : lines) {
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

std::string Table::markdown() const {
    std::vector<std::string> lines(m_rows.size() + 2, "|");
    for (std::size_t column = 0; column < m_columns.size(); ++column) {
        if (std::ranges::all_of(m_rows, [&](const auto& row) { return row[column].empty(); })) {
            continue;
        }
        lines[0] += " " + asMarkdown(m_columns[column].heading) + " |";
        lines[1] += m_columns[column].align == Align::Right ? "---:|" : "---|";
        for (std::size_t row = 0; row < m_rows.size(); ++row) {
            lines[row + 2] += " " + asMarkdown(m_rows[row][column]) + " |";
        }
    }
    std::string text;
    for (const std::string& line : lines) {
        text += line + "\n";
    }
    return text;
}

std::string asMarkdown(std::string_view text) {
    constexpr std::string_view kMarkup = "\\`*_[]<>|&~#!$@";
    std::string escaped;
    for (const char letter : onOneLine(text)) {
        if (kMarkup.find(letter) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += letter;
    }
    return escaped;
}

} // namespace opscope::cli
