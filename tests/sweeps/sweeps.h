#pragma once

#include "tests/engine/prepared.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace opscope::test {

/// Attributes for each executor with each storage.
inline constexpr std::array kWays{
    R"("executor": "serial")",
    R"("executor": "serial", "storage": "disk")",
    R"("executor": "threads", "workers": 3)",
    R"("executor": "threads", "workers": 2, "storage": "disk")",
    R"("executor": "processes", "workers": 2)",
    R"("executor": "processes", "workers": 2, "storage": "disk")",
};
inline constexpr const char* kOnThreads = kWays[2];
inline constexpr const char* kInProcesses = kWays[4];

inline std::string expr(std::string_view id, std::string_view text) {
    return fmt::format(R"({{"id": "{}", "op": "expr", "text": "{}"}})", id, text);
}

/// A mapspec whose body gives its node `z`.
inline std::string mapspec(std::string_view id, std::string_view spec, std::string_view nodes, std::string_view way) {
    return fmt::format(
        R"({{"id": "{}", "op": "mapspec", "spec": "{}", {}, "body": {{"nodes": [{}], "outputs": ["z"]}}}})", id, spec,
        way, nodes);
}

inline std::string listOf(const std::vector<std::string>& nodes) {
    return fmt::format("{}", fmt::join(nodes, ", "));
}

/// The node `x` counts to `count`, and `y` applies the formula to each `x`.
inline std::string sweepOver(int count, std::string_view formula, std::string_view way) {
    return listOf({expr("x", fmt::format("arange({})", count)), mapspec("y", "x[i] -> y[i]", expr("z", formula), way)});
}

} // namespace opscope::test
