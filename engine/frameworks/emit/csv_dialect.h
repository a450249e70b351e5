#pragma once

#include "engine/frameworks/emit/script_writer.h"
#include "engine/readers/csv/layout.h"

namespace opscope::emit {

/// Python's readers detect nothing, so they are told what Opscope's has found at the start of the file.
struct CsvDialect {
    CsvLayout layout;
    /// As a Python string.
    Expr separator;
    bool isPacked = false;
    /// Whether a reader that knows no quotes would get other numbers.
    bool needsQuotes = false;
    /// A # that starts no comment, as in #ff0000.
    bool hasHashes = false;
    bool hasComments = false;
};

/// Refuses the node if no framework would read the same numbers from the file.
CsvDialect csvDialectOf(const ScriptWriter& writer, const Node& node, const std::string& path,
                        const CsvOptions& options);

Expr listOfPositions(const std::vector<std::size_t>& positions);

} // namespace opscope::emit
