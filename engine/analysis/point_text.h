#pragma once

#include "engine/store/session.h"

#include <string>

namespace opscope {

/// ", 2 threads, host data": each where the session has several.
std::string threadsAndData(const Session& session, const Point& point);
/// The strategy, and the device, threads and data mode where the session has several.
std::string wayOfRunning(const Session& session, const Point& point);
/// "4,096", "0.5" or a word.
std::string paramText(const JsonValue& value);
/// "graph on cpu at n = 4,096".
std::string pointCaption(const Session& session, const Point& point);
/// "skipped: it needs more memory", for a point that has no time.
std::string statusText(const Point& point);

} // namespace opscope
