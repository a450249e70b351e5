#pragma once

#include "engine/check/inspect.h"
#include "engine/check/program.h"
#include "engine/readers/csv/csv_options.h"

#include <optional>

namespace opscope {

/// Marks the constant that an npy or csv node has become.
struct FileSource : NodeDetail {
    std::string path;
    /// Nothing for a .npy file.
    std::optional<CsvOptions> csv;
    /// If the file could not be read, so that the constant is empty.
    std::optional<Problem> problem;
};

/// The npy and csv nodes that an output needs, and whose files have a bad cell or do not fit in memory. That is no
/// fault of the workload, but the program cannot run.
std::vector<Problem> unreadFiles(const Program& program);

} // namespace opscope
