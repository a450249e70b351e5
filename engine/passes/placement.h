#pragma once

#include "engine/check/program.h"
#include "engine/devices/device_set.h"

namespace opscope {

/// Works out, before any pass, which device each op asks for, and opens those devices. A node that asks for one that
/// does not exist gets the host. Throws InputError if the run's own device does not exist.
DeviceSet assignTargets(const Program& program, SiteTable& sites, const std::string& runDevice);

enum class Steering : std::uint8_t {
    /// The host drives loops and branches, so counters stay on it and tests are read back to it.
    Host,
    /// For a captured graph, in which the host takes no part.
    Device,
};

/// The last pass: gives every op and value a place, records why where that is not the op's target, and puts a Copy
/// wherever a value is needed in another place. A copy of what a body captures is made once, outside it.
Graph placeOps(const Graph& graph, const Program& program, SiteTable& sites, const DeviceSet& devices,
               Steering steering);

/// Whether it is an elementwise op on nothing but integer or bool scalars.
bool computesCounter(const Node& node, const ValueTable& values);

} // namespace opscope
