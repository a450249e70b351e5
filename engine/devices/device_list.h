#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

struct DeviceInfo {
    std::string name;
    /// "cpu" or "gpu": what really does the work.
    std::string kind;
    std::string model;
};

struct UnavailableBackend {
    std::string backend;
    std::string reason;
};

struct DeviceList {
    std::vector<DeviceInfo> devices;
    std::vector<UnavailableBackend> unavailable;
};

/// Loads the driver of every back end.
DeviceList listDevices();
/// Loads only the driver that the name belongs to, and none for the host.
std::optional<DeviceInfo> findDevice(std::string_view name);
/// Throws InputError that lists the devices there are.
DeviceInfo requireDevice(std::string_view name);

} // namespace opscope
