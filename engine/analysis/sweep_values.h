#pragma once

#include "engine/workload/workload.h"

namespace opscope {

struct Point;
struct Session;
struct SweepSlice;

/// The axis' values, each once: rising if they are numbers, and else in the order of the sweep.
JsonList risingValues(const SweepAxis& axis);

/// The axis of that name, or else the numeric one with the most values. Null if nothing is swept.
const SweepAxis* chooseAxis(const Sweep& sweep, std::string_view wanted);

/// The point that is like this one, but for the values and the strategy that the slice fixes. Null if there is none.
const Point* counterpartOn(const Session& session, const Point& point, const SweepSlice& slice);

} // namespace opscope
