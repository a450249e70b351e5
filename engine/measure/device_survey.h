#pragma once

#include "engine/devices/device_list.h"
#include "engine/execute/strategy.h"
#include "engine/workload/workload.h"

#include <string>
#include <vector>

namespace opscope {

struct Program;

struct SurveyedDevice {
    DeviceInfo info;
    std::vector<Strategy> strategies;
};

using DeviceSurvey = std::vector<SurveyedDevice>;

struct DeviceReport {
    DeviceSurvey devices;
    std::vector<UnavailableBackend> unavailable;
};

/// Opens every device that there is.
DeviceReport reportDevices();

/// The strategies that apply on a listed device, which this opens.
std::vector<Strategy> strategiesOn(const std::string& device);

/// The named devices, and then those that the workload's nodes are pinned to. Opens them all, and throws InputError
/// for a name that no device has.
DeviceSurvey surveyDevices(const Workload& workload, const std::vector<std::string>& names);

/// Its name, kind, model and strategies.
JsonObject describeDevice(const SurveyedDevice& device);

/// Whether a node asks for an accelerator, whatever the run's device.
bool pinsToAccelerator(const Program& program);

} // namespace opscope
