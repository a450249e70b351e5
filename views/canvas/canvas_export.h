#pragma once

#include "engine/analysis/csv_table.h"

#include <filesystem>

namespace opscope::views {

class Document;
class Results;

/// The whole workload at full size, under its name. Throws an Error.
void writeCanvasPicture(const Document& document, const Results& results, const std::filesystem::path& path);
/// One row for each node, with what the selected point measured of it.
CsvTable canvasTable(const Document& document, const Results& results);

} // namespace opscope::views
