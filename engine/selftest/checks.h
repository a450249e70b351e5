#pragma once

#include "engine/workload/workload.h"

#include <memory>

namespace opscope {

class TemporaryFolder;

/// A small workload that has to give on a device what it gives on the host.
struct SelfCheck {
    /// An op, the key of an example, or "faults".
    std::string subject;
    /// Tells the checks of one subject apart, such as "int32" or "float32, large".
    std::string variant;
    Workload workload;
    /// Keeps the files that the workload may read.
    std::shared_ptr<const TemporaryFolder> files;
};

/// Those of every op that can be drawn, then of data that has to fail a run, then of every built-in example.
std::vector<SelfCheck> selfChecks();
/// Those of these subjects. Throws InputError for a subject that has none.
std::vector<SelfCheck> selfChecksOf(const std::vector<std::string>& subjects);

} // namespace opscope
