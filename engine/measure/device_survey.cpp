#include "engine/measure/device_survey.h"

#include "engine/check/lower.h"
#include "engine/devices/host_device.h"
#include "engine/execute/executable.h"
#include "engine/passes/placement.h"
#include "engine/workload/params.h"

#include <algorithm>

namespace opscope {
namespace {

std::vector<std::string> pinnedDevices(const Workload& workload, const std::string& runDevice) {
    std::vector<std::string> names;
    try {
        const std::shared_ptr<const Program> program = lower(workload, expandSweep(workload).at(0));
        SiteTable sites = program->sites;
        const DeviceSet devices = assignTargets(*program, sites, runDevice);
        for (const Place place : devices.places()) {
            if (place != Place::Host) {
                names.push_back(devices.device(place).name());
            }
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the check of the sweep or the first point reports it
    }
    return names;
}

} // namespace

std::vector<Strategy> strategiesOn(const std::string& device) {
    std::vector<Strategy> applying;
    for (const StrategyInfo& info : strategies()) {
        try {
            if (strategyApplies(info.strategy, device)) {
                applying.push_back(info.strategy);
            }
        } catch (const RunError&) { // NOLINT(bugprone-empty-catch): the other strategies' points say why it won't open
        }
    }
    return applying;
}

DeviceReport reportDevices() {
    DeviceList list = listDevices();
    DeviceReport report{.unavailable = std::move(list.unavailable)};
    for (const DeviceInfo& device : list.devices) {
        report.devices.push_back({device, strategiesOn(device.name)});
    }
    return report;
}

DeviceSurvey surveyDevices(const Workload& workload, const std::vector<std::string>& names) {
    DeviceSurvey survey;
    const auto add = [&](const std::string& name) {
        if (std::ranges::none_of(survey, [&](const SurveyedDevice& known) { return known.info.name == name; })) {
            DeviceInfo info = requireDevice(name);
            survey.push_back({std::move(info), strategiesOn(name)});
        }
    };
    std::ranges::for_each(names, add);
    for (const std::string& name : names) {
        std::ranges::for_each(pinnedDevices(workload, name), add);
    }
    return survey;
}

JsonObject describeDevice(const SurveyedDevice& device) {
    JsonList names;
    for (const Strategy strategy : device.strategies) {
        names.emplace_back(std::string(strategyName(strategy)));
    }
    return {
        {"name", device.info.name}, {"kind", device.info.kind}, {"model", device.info.model}, {"strategies", names}};
}

bool pinsToAccelerator(const Program& program) {
    for (std::size_t index = 0; index < program.sites.size(); ++index) {
        const std::string& requested = program.sites[static_cast<SiteId>(index)].requestedDevice;
        if (!requested.empty() && requested != kHostDeviceName) {
            return true;
        }
    }
    return false;
}

} // namespace opscope
