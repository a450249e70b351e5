#pragma once

#include "engine/execute/executable.h"
#include "engine/measure/local_worker.h"

#include <filesystem>
#include <functional>

namespace opscope {

/// The folder of the benchmarks' sources.
std::filesystem::path benchmarkFolder();

/// From `workloads`, or from the folder OPSCOPE_BENCHMARKS if that has a file of this name. Its size is the parameter
/// n.
Workload suiteWorkload(std::string_view name);
/// The formula of `row`, mapped over n rows of 16 floats.
Workload mappedFormula(std::string_view formula, int parallel = 1);

Params paramsAt(const Workload& workload, std::int64_t n);
Executable executableAt(const Workload& workload, std::int64_t n, Strategy strategy);

/// Adds a round, measured as `opscope-cli run` does it. Throws Unavailable if the point has no time.
void addRound(LocalWorker& worker, RoundRequest request, std::vector<RoundResult>& rounds);
double callNs(const RoundResult& round);

/// Gives one figure each time that it is called.
using Contestant = std::function<double()>;
/// The median of each. They take turns, so that a machine that drifts treats all alike.
std::vector<double> race(const std::vector<Contestant>& contestants, int rounds = 7);

double elapsedNs(const std::function<void()>& work);

} // namespace opscope
