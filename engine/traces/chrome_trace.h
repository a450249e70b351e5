#pragma once

#include "engine/store/session_reader.h"

#include <string>

namespace opscope {

/// The timelines of the session's points as Chrome trace JSON, which Perfetto opens: a process for each point, a thread
/// for each lane and a flow for each launch. Throws InputError if no point has a timeline.
std::string chromeTraceOf(const Session& session, const SessionReader& reader);

} // namespace opscope
