#pragma once

#include "engine/store/session.h"

#include <string>

namespace opscope {

/// A parameter's value as --set takes it.
std::string formatParamValue(const JsonValue& value);

/// "n=16, width=4": those of the parameters that the sweep changes.
std::string describeSweptParams(const Params& params, const Sweep& sweep);

/// The name, and "opencl:0 (on the CPU)" for an accelerator whose work the processor does.
std::string deviceLabel(const std::string& name, std::string_view kind);
/// The same for a device of a session.
std::string deviceLabel(const std::string& name, const Session& session);

/// Whether it belongs to a framework or to a user's own function, and so is named "tensorflow/map_fn" or "python/mine".
bool runsInPython(const Point& point);
/// That of its framework, or of Python for a user's own function. Empty for a point of Opscope's own.
std::string frameworkVersion(const Point& point, const Session& session);
/// The point that its excess is over, which may be itself. Null if it has no time.
const Point* fastestRival(const Point& point, const Session& session);

/// "graph on opencl:0 at n=16", or just "graph" on the host where nothing is swept.
std::string describePoint(const Point& point, const Sweep& sweep);

} // namespace opscope
