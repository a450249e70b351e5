#pragma once

#include "engine/workload/workload.h"

#include <map>

namespace opscope::test {

/// The outputs of one eager call, as their types and bytes; or "error: " and the message.
std::string resultsOf(const Workload& workload);
/// The first output, which must be float32.
std::vector<float> floatsOf(const Workload& workload);
/// "y = map(x) {row: z = row * 2.0 -> z}; …", in the order of the nodes.
std::string outlineOf(const DrawnGraph& graph);
/// The workloads under tests/cases that run to their end, laid out, by path.
const std::map<std::string, Workload>& soundCases();
std::vector<std::string> pathsIn(const DrawnGraph& graph, const std::string& graphPath = "");

} // namespace opscope::test
