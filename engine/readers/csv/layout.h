#pragma once

#include "engine/readers/csv/csv_options.h"
#include "engine/readers/csv/notation.h"
#include "engine/readers/read_buffer.h"

namespace opscope {

/// Keeps memory flat in a file that has no line breaks, or a quote that is never closed.
inline constexpr std::size_t kMaxRowBytes = 16 << 20;

/// How one file is to be read.
struct CsvLayout {
    char separator = ',';
    Notation notation;
    /// Every row has this many cells, and more only if they are empty.
    std::size_t width = 0;
    /// So many cells at the start of every row are empty and have no name.
    std::size_t margin = 0;
    /// The position of each element of a record.
    std::vector<std::size_t> columns;
    /// Empty without a header.
    std::vector<std::string> names;
    /// Whether the first column holds text, so that a row may start as a comment does.
    bool startsWithLabels = false;
    /// The line of the header, or else of the first row.
    std::int64_t topLine = 1;
    /// The line at which the data start.
    std::int64_t dataLine = 1;

    /// "column 2 ('temp')", counted from 1 as lines are.
    std::string describeColumn(std::size_t position) const;
};

/// Works the layout out from a bounded prefix, and moves the buffer to the data. Throws InputError if the file is
/// ambiguous or does not fit the options, and RunError if it is damaged.
CsvLayout detectLayout(ReadBuffer& buffer, const std::string& path, const CsvOptions& options);

} // namespace opscope
