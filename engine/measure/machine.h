#pragma once

#include "engine/frameworks/python_survey.h"
#include "engine/measure/device_survey.h"
#include "engine/measure/worker.h"

#include <filesystem>

namespace opscope {

/// Where sessions are measured: this computer, or another. Each function may throw Interrupted.
class Machine {
public:
    Machine() = default;
    virtual ~Machine() = default;
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    /// As describeMachine() has it there.
    virtual JsonObject describe() = 0;
    virtual DeviceReport reportDevices() = 0;
    /// Both throw InputError, as surveyDevices() and surveyPython() do.
    virtual DeviceSurvey surveyDevices(const Workload& workload, const std::vector<std::string>& names) = 0;
    virtual PythonSurvey surveyPython(const std::optional<std::string>& chosen) = 0;
    /// The worker may not outlive the machine.
    virtual std::unique_ptr<Worker> startWorker(const Workload& workload) = 0;
    /// Since the first call of this.
    virtual std::vector<Disturbance> disturbances() = 0;
};

/// Its workers are processes of `program`.
std::unique_ptr<Machine> localMachine(std::filesystem::path program);

} // namespace opscope
