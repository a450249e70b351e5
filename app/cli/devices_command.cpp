#include "app/cli/commands.h"
#include "app/cli/machine_choice.h"
#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/measure/device_survey.h"
#include "engine/measure/point_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::cli {
namespace {

JsonObject devicesAsJson(const DeviceReport& list) {
    JsonList devices;
    for (const SurveyedDevice& device : list.devices) {
        devices.emplace_back(describeDevice(device));
    }
    JsonList unavailable;
    for (const UnavailableBackend& backend : list.unavailable) {
        unavailable.emplace_back(JsonObject{{"backend", backend.backend}, {"reason", backend.reason}});
    }
    return {{"devices", devices}, {"unavailable", unavailable}};
}

std::string devicesAsText(const DeviceReport& list) {
    Table table({{"device"}, {"kind"}, {"model"}, {"strategies"}});
    for (const auto& [device, strategies] : list.devices) {
        std::vector<std::string_view> names;
        std::ranges::transform(strategies, std::back_inserter(names), strategyName);
        table.addRow(
            {deviceLabel(device.name, device.kind), device.kind, device.model, fmt::to_string(fmt::join(names, ","))});
    }
    std::string text = table.text() + (list.unavailable.empty() ? "" : "\n");
    for (const UnavailableBackend& backend : list.unavailable) {
        text += fmt::format("{} is unavailable: {}\n", backend.backend, onOneLine(backend.reason));
    }
    return text;
}

} // namespace

int printDevices(const Arguments& arguments) {
    const DeviceReport list = machineFrom(arguments)->reportDevices();
    if (arguments.printsJson) {
        printJsonLine(devicesAsJson(list));
    } else {
        printText(devicesAsText(list));
    }
    return kExitDone;
}

} // namespace opscope::cli
