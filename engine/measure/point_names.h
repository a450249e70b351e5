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

/// "graph on opencl:0 at n=16", or just "graph" on the host where nothing is swept.
std::string describePoint(const Point& point, const Sweep& sweep);

} // namespace opscope
