#pragma once

#include "engine/store/session.h"

#include <vector>

namespace opscope {

class SessionReader;

struct HistoryEntry {
    SessionSummary session;
    PointId point{};
    Estimate timeNs;
    /// What differs from the entry before, such as "workload" and "machine".
    std::vector<std::string> changes;
};

/// The point of `session` in every session of a workload of that name which has a time for it, the oldest first.
std::vector<HistoryEntry> historyOf(const SessionReader& reader, const Session& session, const Point& point);

} // namespace opscope
