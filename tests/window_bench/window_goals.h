#pragma once

#include "engine/measure/units.h"
#include "tests/benchmarks/goals.h"

namespace opscope {

inline Goal under(std::string subject, double ns, double limitNs) {
    return {std::move(subject), formatDuration(ns), "under " + formatDuration(limitNs), ns < limitNs};
}

/// Stalls during a run, Stop, and a worker that is killed.
std::vector<Goal> measureRunning();
/// Frames of drags on a canvas of 500 nodes.
std::vector<Goal> measureCanvas();
/// Listing, searching and opening, with 1,000 sessions stored.
std::vector<Goal> measureSessions();

} // namespace opscope
