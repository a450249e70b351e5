#pragma once

namespace opscope {

/// The only argument of a worker process.
inline constexpr const char* kSweepWorkerFlag = "--mapspec-worker";

/// The workers of the `processes` executor are fresh runs of the same program, so every program that runs workloads
/// calls this first in main(). In a worker it never returns.
void serveIfSweepWorker(int argc, char** argv);

/// Whether this program has made that call.
bool canStartSweepWorkers();

} // namespace opscope
