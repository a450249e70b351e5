#pragma once

#include "engine/store/database.h"
#include "engine/store/pipeline_record.h"
#include "engine/store/session.h"

namespace opscope {

/// Replaces the point's stages and functions. Events that it has already stay, unless the record is empty.
void writePipeline(const Database& database, PointId point, const PipelineRecord& record);
PipelineRecord readPipeline(const Database& database, PointId point, bool withEvents);

} // namespace opscope
