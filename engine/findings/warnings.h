#pragma once

#include "engine/workload/workload.h"

namespace opscope {

/// Something that runs, but is unlikely to be what its author meant.
struct Warning {
    std::string node;
    std::string text;
};

/// None for a workload that does not check.
std::vector<Warning> warningsAbout(const Workload& workload);

} // namespace opscope
