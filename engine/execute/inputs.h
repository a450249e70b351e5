#pragma once

#include "engine/check/program.h"
#include "engine/devices/device_set.h"
#include "engine/execute/plan.h"

namespace opscope {

/// The top-level sources of a program, made by running them as a plan of their own.
struct Inputs {
    Inputs(const Program& program, std::int64_t memoryCapBytes);

    /// Its own copy, since constants are used where they lie.
    Graph graph;
    SiteTable sites;
    DeviceSet hostOnly;
    Runtime runtime;
    Plan plan;
};

} // namespace opscope
