#pragma once

#include "tests/benchmarks/goals.h"

#include <QSize>

#include <vector>

namespace opscope {

/// Drags a timeline of a million events about in a widget of this size, at every zoom from nearly the whole call down
/// to single spans. Gives the nanoseconds from each move of the mouse until its frame is painted.
std::vector<double> timelineFrameTimesNs(QSize size);

/// Those frames on a full-HD screen, set against the goal.
std::vector<Goal> measureTimeline();

} // namespace opscope
