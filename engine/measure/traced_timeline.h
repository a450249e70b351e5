#pragma once

#include "engine/execute/call_trace.h"
#include "engine/store/timeline_record.h"

namespace opscope {

/// The earliest `mostSpans` events of a traced call: a lane for each thread, with its stages round its ops, and one
/// each for the kernels and the copies of an accelerator.
TimelineRecord timelineOf(const CallTrace& trace, std::size_t mostSpans);

/// Keeps the first events of each lane, at most `most` in all.
void capStageEvents(PipelineProfile& profile, std::size_t most);

} // namespace opscope
