#pragma once

#include "engine/store/pipeline_record.h"
#include "engine/store/session.h"

#include <filesystem>

namespace opscope::views {

/// Writes the Pipeline view of one point as PNG, SVG or PDF, by the file's extension. Throws an Error.
void exportPipeline(const Session& session, const Point& point, const PipelineRecord& record,
                    const std::filesystem::path& path);

} // namespace opscope::views
