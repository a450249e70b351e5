#pragma once

#include "engine/store/session.h"

#include <string>

namespace opscope {

/// A parameter's value as --set takes it.
std::string formatParamValue(const JsonValue& value);

/// "n=16, width=4": those of the parameters that the sweep changes.
std::string describeSweptParams(const Params& params, const Sweep& sweep);

/// "graph at n=16", or "graph" where nothing is swept.
std::string describePoint(const Point& point, const Sweep& sweep);

} // namespace opscope
