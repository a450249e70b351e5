#include "engine/platform/control_group.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <utility>

namespace opscope {
namespace {

constexpr std::string_view kGroups = "sys/fs/cgroup";

} // namespace

std::filesystem::path controlGroupFolder(const std::filesystem::path& root, std::string_view controller) {
    std::filesystem::path top = root / kGroups / controller;
    const std::string mark = ":" + std::string(controller) + ":/";
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (const std::size_t colon = line.find(':'); colon != std::string::npos && line.find(mark) == colon) {
            return top / line.substr(colon + mark.size());
        }
    }
    return top;
}

std::optional<std::int64_t> memoryLimitBytes(const std::filesystem::path& root) {
    std::optional<std::int64_t> least;
    for (const auto& [controller, name] : {std::pair("", "memory.max"), std::pair("memory", "memory.limit_in_bytes")}) {
        const std::filesystem::path above = (root / kGroups).parent_path();
        for (auto group = controlGroupFolder(root, controller); group != above; group = group.parent_path()) {
            std::ifstream file(group / name);
            if (std::int64_t limit = 0; file >> limit) {
                least = std::min(least.value_or(limit), limit);
            }
        }
    }
    return least;
}

} // namespace opscope
