#pragma once

#include "engine/analysis/csv_table.h"
#include "engine/analysis/pipeline.h"

#include <filesystem>

class QString;

namespace opscope::views {

/// Writes the Pipeline view of one point as PNG, SVG or PDF, by the file's extension. Throws an Error.
void exportPipeline(const QString& heading, const Point& point, const PipelineRecord& record,
                    const std::filesystem::path& path);
/// A row for each stage, and then for each function.
CsvTable pipelineTable(const PipelineReport& report);

} // namespace opscope::views
