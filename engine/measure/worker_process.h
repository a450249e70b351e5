#pragma once

#include "engine/measure/worker.h"

#include <filesystem>
#include <iosfwd>

namespace opscope {

/// The command of opscope-cli that runs serveRounds().
inline constexpr const char* kWorkerCommand = "worker";

/// Starts `program worker` and waits until it is ready, so that no point pays for the start. The worker is killed if
/// a round passes its limit, and when the object goes. Throws RunError, and like its measure(), Interrupted.
std::unique_ptr<Worker> startWorkerProcess(const std::filesystem::path& program, const Workload& workload);

/// The other end: reads a workload, then answers requests until there are no more.
void serveRounds(std::istream& requests, std::ostream& results);

} // namespace opscope
