#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <vector>

namespace opscope {

struct Example {
    /// The stem of its file in resources/examples.
    std::string key;
    /// The heading that it is listed under.
    std::string group;
    Workload workload;
};

/// The examples built into both programs. The window opens on the first.
const std::vector<Example>& builtInExamples();

} // namespace opscope
