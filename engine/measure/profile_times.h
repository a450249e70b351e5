#pragma once

#include "engine/execute/pipeline_profile.h"

#include <functional>
#include <span>

namespace opscope {

/// The first profile, with each of its times replaced by what `combine` makes of that time in all profiles that have
/// the same rows. Counts, workers and events stay the first's. A time that noise makes negative becomes 0.
PipelineProfile combineProfiles(std::span<const PipelineProfile* const> profiles,
                                const std::function<double(std::vector<double>)>& combine);

} // namespace opscope
