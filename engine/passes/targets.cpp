#include "engine/devices/host_device.h"
#include "engine/passes/placement.h"

#include <algorithm>
#include <map>

namespace opscope {
namespace {

/// `gpu` means a real one if there is any, before one that runs on the processor.
const DeviceInfo* findRequested(const DeviceList& list, const std::string& requested) {
    const auto find = [&](const auto& test) {
        const auto found = std::ranges::find_if(list.devices, test);
        return found == list.devices.end() ? nullptr : &*found;
    };
    if (requested != "gpu") {
        return find([&](const DeviceInfo& device) { return device.name == requested; });
    }
    const DeviceInfo* real = find([](const DeviceInfo& device) { return device.kind == "gpu"; });
    return real != nullptr ? real : find([](const DeviceInfo& device) { return device.name != kHostDeviceName; });
}

Placement resolve(const std::string& requested, Place runPlace, DeviceSet& devices) {
    Place target = runPlace;
    if (requested == kHostDeviceName) {
        target = Place::Host;
    } else if (!requested.empty() && (requested != "gpu" || runPlace == Place::Host)) {
        const DeviceList list = listDevices();
        const DeviceInfo* device = findRequested(list, requested);
        if (device == nullptr) {
            return {.reason = requested == "gpu" ? "there is no accelerator" : "there is no device " + requested,
                    .isFallback = true};
        }
        target = devices.add(device->name);
    }
    return {target, target, target == runPlace ? "" : "pinned to " + devices.device(target).name()};
}

} // namespace

DeviceSet assignTargets(const Program& program, SiteTable& sites, const std::string& runDevice) {
    DeviceSet devices;
    const Place runPlace = devices.add(runDevice);
    std::map<std::string, Placement> resolved;
    for (std::size_t index = 0; index < sites.size(); ++index) {
        Site& site = sites[static_cast<SiteId>(index)];
        if (!resolved.contains(site.requestedDevice)) {
            resolved[site.requestedDevice] = resolve(site.requestedDevice, runPlace, devices);
        }
        site.placement = resolved[site.requestedDevice];
    }
    for (const Node& source : program.sources.nodes) {
        sites.explain(source.site, "made before the clock starts");
    }
    return devices;
}

} // namespace opscope
