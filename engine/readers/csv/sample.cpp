#include "engine/readers/csv/sample.h"

#include "engine/errors.h"
#include "engine/readers/csv/column_names.h"
#include "engine/readers/csv/row_scanner.h"
#include "engine/readers/number_text.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

constexpr std::size_t kMostRows = 256;

constexpr auto kGaps = std::to_array<std::string_view>(
    {"na",     "n/a",    "n.a.", "<na>", "nan", "-nan", "inf",  "-inf",    "null",    "none",  "\\n",   "-",     "--",
     "\u2013", "\u2014", "?",    ".",    "..",  "...",  "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"});

CellKind kindOf(std::string_view cell, DType dtype) {
    const auto spells = [&](std::string_view word) { return std::ranges::equal(cell, word, {}, lowerCase); };
    if (cell.empty()) {
        return CellKind::Empty;
    }
    if (double value = 0; parseShortNumber(cell, '.', value)) {
        return CellKind::Number;
    }
    if (std::ranges::any_of(kGaps, spells)) {
        return CellKind::Gap;
    }
    const bool isTruth = dtype == DType::Bool && (spells("true") || spells("false"));
    return isTruth || toPlainNumber(cell, '.') || toPlainNumber(cell, ',') ? CellKind::Number : CellKind::Text;
}

/// Rows of numbers count most, and titles least. A tie goes to the later rows, as titles come first.
void measureWidth(Sample& sample) {
    std::map<std::size_t, std::size_t> votes;
    std::size_t mostVotes = 0;
    for (const SampleRow& row : sample.rows) {
        const std::size_t weight = row.has(CellKind::Number) ? kMostRows : row.filled() > 1 ? 1 : 0;
        if (const std::size_t total = votes[row.cells.size()] += weight; total >= mostVotes) {
            mostVotes = total;
            sample.width = row.cells.size();
        }
    }
    const bool hasNumbers = mostVotes >= kMostRows;
    for (const SampleRow& row : sample.rows) {
        if (row.cells.size() == sample.width && (!hasNumbers || row.has(CellKind::Number))) {
            sample.extent = std::max({sample.extent, row.extent(), std::size_t{1}});
        }
    }
}

/// In a file with a blank row after each row, as Python's csv module writes on Windows, one sets nothing apart.
void markBlankRows(std::span<SampleRow> rows, std::span<const std::size_t> blanksAbove) {
    const std::size_t usual = rows.size() > 2 ? std::ranges::min(blanksAbove.subspan(1)) : 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index].followsBlankRow = blanksAbove[index] > usual;
    }
}

bool holdsNames(const SampleRow& row, const CsvOptions& options) {
    const std::vector<std::string> names = toColumnNames(row.cells);
    return std::ranges::all_of(options.columns, [&](const ColumnChoice& choice) {
        const auto* name = std::get_if<std::string>(&choice);
        return name == nullptr || !findColumn(names, *name).empty();
    });
}

} // namespace

std::size_t SampleRow::count(CellKind kind) const {
    return static_cast<std::size_t>(std::ranges::count(kinds, kind));
}

std::size_t SampleRow::extent() const {
    std::size_t size = kinds.size();
    while (size > 0 && kinds[size - 1] == CellKind::Empty) {
        --size;
    }
    return size;
}

Sample takeSample(const Prefix& prefix, char separator) {
    Sample sample{separator};
    const RowScanner scanner(separator);
    Row row;
    std::int64_t line = prefix.firstLine;
    std::vector<std::size_t> blanksAbove{0};
    for (std::size_t at = 0; at < prefix.text.size() && sample.rows.size() < kMostRows;
         at += row.bytes, line += row.lines) {
        if (const Scan result = scanner.scan(prefix.text.substr(at), prefix.isWholeFile, row); result != Scan::Done) {
            sample.isBroken = result == Scan::UnclosedQuote;
            break;
        }
        if (row.isBlank()) {
            ++blanksAbove.back();
            continue;
        }
        SampleRow seen{row.cells, {}, line, at, at + row.bytes, line + row.lines};
        for (std::string_view& cell : seen.cells) {
            cell = trimSpaces(cell);
            seen.kinds.push_back(kindOf(cell, prefix.options.dtype));
        }
        if (!row.isComment) {
            sample.rows.push_back(std::move(seen));
            blanksAbove.push_back(0);
        } else if (sample.rows.empty()) {
            sample.comment = std::move(seen);
        }
    }
    markBlankRows(sample.rows, std::span(blanksAbove).first(sample.rows.size()));
    measureWidth(sample);
    return sample;
}

const SampleRow* findNamedHeader(const Sample& sample, const CsvOptions& options) {
    if (!options.choosesByName()) {
        return nullptr;
    }
    const SampleRow* found = nullptr;
    for (const SampleRow& row : sample.rows) {
        // A title may happen to hold the names too, but it has fewer cells than the header below it.
        if (found != nullptr && row.has(CellKind::Number)) {
            break;
        }
        if (sample.fits(row) && (found == nullptr || row.filled() > found->filled()) && holdsNames(row, options)) {
            found = &row;
        }
    }
    const auto& comment = sample.comment;
    return found == nullptr && comment && sample.fits(*comment) && holdsNames(*comment, options) ? &*comment : found;
}

void refuseAt(const Prefix& prefix, const SampleRow& row, const std::string& problem) {
    throw InputError(fmt::format("'{}', line {}: {}", prefix.path, row.line, problem));
}

} // namespace opscope
