#pragma once

#include <string>
#include <vector>

namespace opscope {

struct Session;

/// One thing, other than the times, in which two sessions differ.
struct Difference {
    /// "workload", "settings", "machine", "versions" or "disturbances".
    std::string topic;
    /// Such as "node y/z" or "processor".
    std::string subject;
    /// Each is empty where that session has no such thing.
    std::string before;
    std::string after;

    bool operator==(const Difference&) const = default;
};

std::vector<Difference> differencesBetween(const Session& before, const Session& after);

} // namespace opscope
