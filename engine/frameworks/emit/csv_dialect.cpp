#include "engine/frameworks/emit/csv_dialect.h"

#include "engine/readers/csv/row_scanner.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::emit {
namespace {

/// For a file of one column, since Python's readers need some separator.
constexpr char kUnusedSeparator = '\x1F';

/// Such as 1 234 or 1.5D+03, which Python would take for a missing value.
bool isOddNumber(std::string_view cell) {
    const bool isOdd = cell.find_first_not_of("0123456789+-.eE") != std::string_view::npos;
    return isOdd && cell.find_first_of("0123456789") != std::string_view::npos && toPlainNumber(cell, '.');
}

/// `text` starts with the row, and its cells lie in that.
bool needsQuotes(const Row& row, std::string_view text, const CsvLayout& layout) {
    const auto isQuoted = [&](std::size_t column) {
        return column < row.cells.size() && std::string_view(text.data(), row.cells[column].data()).ends_with('"');
    };
    const auto wouldBeSplit = [&](std::string_view cell) {
        return cell.find_first_of(std::string{layout.separator, '\n'}) != std::string_view::npos;
    };
    return std::ranges::any_of(layout.columns, isQuoted) || std::ranges::any_of(row.cells, wouldBeSplit);
}

void noteRows(const ScriptWriter& writer, const Node& node, const ReadBuffer& data, CsvDialect& dialect) {
    const RowScanner scanner(dialect.layout.separator);
    Row row;
    for (std::string_view rest = data.bytes(); !rest.empty() && scanner.scan(rest, data.hasEnded(), row) == Scan::Done;
         rest.remove_prefix(row.bytes)) {
        if (row.isComment || (row.cells.size() == 1 && dialect.layout.width > 1 && row.cells[0].starts_with('#'))) {
            dialect.hasComments = true;
            continue;
        }
        dialect.needsQuotes = dialect.needsQuotes || (row.hasQuotes && needsQuotes(row, rest, dialect.layout));
        dialect.hasHashes = dialect.hasHashes || rest.substr(0, row.bytes).find('#') != std::string_view::npos;
        for (const std::size_t column : dialect.layout.columns) {
            if (column < row.cells.size() && isOddNumber(trimSpaces(row.cells[column]))) {
                writer.refuse(node, "its file spells numbers in a way that the framework does not read, as with marks "
                                    "between thousands");
            }
        }
    }
}

} // namespace

CsvDialect csvDialectOf(const ScriptWriter& writer, const Node& node, const std::string& path,
                        const CsvOptions& options) {
    ReadBuffer raw = openBytes(path);
    CsvDialect dialect{.isPacked = raw.fill(2) && startsAsGzip(raw.bytes())};
    if (dialect.isPacked) {
        raw = unpack(std::move(raw), path);
    }
    if (raw.fill(2) && startsAsUtf16(raw.bytes())) {
        writer.refuse(node, "its file is in UTF-16; save it as UTF-8");
    }
    ReadBuffer text = openText(path);
    dialect.layout = detectLayout(text, path, options);
    if (dialect.layout.notation.mark() == ',') {
        writer.refuse(node, "its file has decimal commas, which the framework does not read");
    }
    const char separator = dialect.layout.separator == kNoSeparator ? kUnusedSeparator : dialect.layout.separator;
    dialect.separator = stringOf({&separator, 1});
    noteRows(writer, node, text, dialect);
    return dialect;
}

Expr listOfPositions(const std::vector<std::size_t>& positions) {
    return {fmt::format("[{}]", fmt::join(positions, ", "))};
}

} // namespace opscope::emit
