#pragma once

#include "engine/measure/device_survey.h"
#include "engine/measure/worker.h"

#include <filesystem>
#include <iosfwd>

namespace opscope {

/// The commands of opscope-cli that run serveRounds() and serveSurvey().
inline constexpr const char* kWorkerCommand = "worker";
inline constexpr const char* kSurveyCommand = "survey";

/// Starts `program worker` and waits until it is ready, so that no point pays for the start. The worker is killed if
/// a round passes its limit, and when the object goes. Throws RunError, and like its measure(), Interrupted.
std::unique_ptr<Worker> startWorkerProcess(const std::filesystem::path& program, const Workload& workload);

/// The other end: reads a workload, then answers requests until there are no more.
void serveRounds(std::istream& requests, std::ostream& results);

/// surveyDevices() in a short-lived `program survey`, so that this process loads no driver. One that did would hold a
/// share of the device for the whole session, and have threads of the driver's that take its signals.
DeviceSurvey surveyInChildProcess(const std::filesystem::path& program, const Workload& workload,
                                  const std::vector<std::string>& names);
void serveSurvey(std::istream& request, std::ostream& answer);

} // namespace opscope
