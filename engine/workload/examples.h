#pragma once

#include "engine/workload/workload.h"

#include <filesystem>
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

/// The examples built into both programs. The window opens on the first. The first call unpacks their data.
const std::vector<Example>& builtInExamples();

/// Writes the examples' data files, where they are missing or damaged, and returns the folder that their paths count
/// from. It lies in `parent` and is named after the contents. Several processes may do this at once.
std::filesystem::path unpackExampleData(const std::filesystem::path& parent);

} // namespace opscope
