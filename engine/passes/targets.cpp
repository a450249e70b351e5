#include "engine/devices/host_device.h"
#include "engine/passes/placement.h"
#include "engine/streams/stream_traits.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace opscope {
namespace {

/// `gpu` means a real one if there is any, before one that runs on the processor.
std::optional<DeviceInfo> findRequested(const std::string& requested) {
    if (requested != "gpu") {
        return findDevice(requested);
    }
    const std::vector<DeviceInfo> devices = listDevices().devices;
    auto found = std::ranges::find(devices, "gpu", &DeviceInfo::kind);
    if (found == devices.end()) {
        found = std::ranges::find_if(devices, [](const DeviceInfo& device) { return device.name != kHostDeviceName; });
    }
    return found == devices.end() ? std::nullopt : std::optional(*found);
}

Placement resolve(const std::string& requested, Place runPlace, DeviceSet& devices) {
    Place target = runPlace;
    if (requested == kHostDeviceName) {
        target = Place::Host;
    } else if (!requested.empty() && (requested != "gpu" || runPlace == Place::Host)) {
        const std::optional<DeviceInfo> device = findRequested(requested);
        if (!device) {
            return {.reason = requested == "gpu" ? "there is no accelerator" : "there is no device " + requested,
                    .isFallback = true};
        }
        target = devices.add(device->name);
    }
    return {target, target, target == runPlace ? "" : "pinned to " + devices.device(target).name()};
}

void keepOnHost(const Node& outer, const std::string& reason, SiteTable& sites) {
    containsNode(outer, [&](const Node& node) {
        Placement& placement = sites[node.site].placement;
        if (placement.target != Place::Host) {
            const bool isWork = node.bodies.empty() && !isStage(node) && node.op != OpCode::Const;
            placement = {.reason = reason, .isFallback = isWork};
        }
        return false;
    });
}

/// An accelerator has one queue, which belongs to the caller's thread. As in tf.data, what runs on a stage's own
/// threads therefore runs on the host, and prefetch takes its elements from there to the device.
void keepThreadsOnHost(const Block& block, SiteTable& sites) {
    bool isOnStageThread = false;
    for (const Node& node : std::views::reverse(block.nodes)) {
        const bool hasThreads = isStage(node) && asksForThreads(node);
        if (node.detail && !node.detail->hostReason.empty()) {
            keepOnHost(node, node.detail->hostReason, sites);
        } else if (node.op == OpCode::DataChoose) {
            keepOnHost(node, "a stream that a cond chooses is made on the host", sites);
        } else if (isStage(node) && (isOnStageThread || (hasThreads && node.op != OpCode::DataPrefetch))) {
            keepOnHost(node, "the threads of a stream work on the host", sites);
        }
        isOnStageThread = isOnStageThread || hasThreads;
        for (const Block& body : node.bodies) {
            keepThreadsOnHost(body, sites);
        }
    }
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
    keepThreadsOnHost(program.graph.root, sites);
    for (const Node& source : program.sources.nodes) {
        sites.explain(source.site, "made before the clock starts");
    }
    return devices;
}

} // namespace opscope
