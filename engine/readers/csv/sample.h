#pragma once

#include "engine/readers/csv/csv_options.h"

#include <span>

namespace opscope {

/// The start of a file, from which its dialect is detected.
struct Prefix {
    const std::string& path;
    const CsvOptions& options;
    std::string_view text;
    std::int64_t firstLine = 1;
    bool isWholeFile = false;
};

/// A Gap is a word that stands for no value, such as N/A.
enum class CellKind : std::uint8_t { Empty, Number, Gap, Text };

struct SampleRow {
    std::vector<std::string_view> cells;
    std::vector<CellKind> kinds;
    std::int64_t line = 0;
    /// Where it starts and ends in the prefix.
    std::size_t begin = 0;
    std::size_t end = 0;
    std::int64_t nextLine = 0;
    bool followsBlankRow = false;

    std::size_t count(CellKind kind) const;
    bool has(CellKind kind) const { return count(kind) > 0; }
    std::size_t filled() const { return cells.size() - count(CellKind::Empty); }
    /// The number of cells without the empty ones at the end.
    std::size_t extent() const;
    CellKind kind(std::size_t column) const { return column < kinds.size() ? kinds[column] : CellKind::Empty; }
};

/// The first rows of a file as one separator splits them, without the blank ones.
struct Sample {
    char separator = ',';
    std::vector<SampleRow> rows;
    /// The last comment above the first row. NumPy writes the header there.
    std::optional<SampleRow> comment;
    /// The usual number of cells, and how many of those are ever filled.
    std::size_t width = 0;
    std::size_t extent = 0;
    /// Whether the rows stop at a quote that is never closed.
    bool isBroken = false;

    /// Whether the row has a cell for each column and nothing beyond them.
    bool fits(const SampleRow& row) const { return row.cells.size() >= extent && row.extent() <= width; }
};

Sample takeSample(const Prefix& prefix, char separator);

/// The row that holds every name in `columns`, or null, as when no column is chosen by name.
const SampleRow* findNamedHeader(const Sample& sample, const CsvOptions& options);

/// Throws the InputError for a file that needs an attribute.
[[noreturn]] void refuseAt(const Prefix& prefix, const SampleRow& row, const std::string& problem);

} // namespace opscope
