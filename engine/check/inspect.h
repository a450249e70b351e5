#pragma once

#include "engine/workload/workload.h"

#include <map>
#include <string>
#include <vector>

namespace opscope {

struct Problem {
    /// The node's path, or nothing where the workload as a whole is at fault.
    std::string node;
    std::string message;
};

/// What an editor shows about a workload.
struct Inspection {
    /// Empty if the workload can run. A node that only reads a faulty node has no problem of its own.
    std::vector<Problem> problems;
    /// By path, the type of each output of each sound node and of each body arg ("y/row"), such as "float32[n, 16]".
    std::map<std::string, std::vector<std::string>> types;
};

/// Checks the workload at its own parameter values. It goes on past errors and throws none.
Inspection inspect(const Workload& workload);

} // namespace opscope
