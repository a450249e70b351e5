#pragma once

#include "engine/store/database.h"
#include "engine/store/recording.h"
#include "engine/store/session.h"

namespace opscope {

/// For a point that has none yet.
void writeRecording(const Database& database, PointId point, const Recording& recording);

PackedTimeline readTimeline(const Database& database, PointId point);
std::vector<CodeListing> readCode(const Database& database, PointId point);

} // namespace opscope
