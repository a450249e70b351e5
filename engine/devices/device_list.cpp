#include "engine/devices/device_list.h"

#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/platform/processor.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

namespace opscope {

DeviceList listDevices() {
    return {{{std::string(kHostDeviceName), "cpu", processorModel()}},
            {{"cuda", "this release has no CUDA back end"}, {"opencl", "this release has no OpenCL back end"}}};
}

DeviceInfo requireDevice(std::string_view name) {
    const DeviceList list = listDevices();
    std::vector<std::string_view> names;
    for (const DeviceInfo& device : list.devices) {
        if (device.name == name) {
            return device;
        }
        names.push_back(device.name);
    }
    throw InputError(fmt::format("there is no device '{}' (this machine has {}){}", name, fmt::join(names, ", "),
                                 didYouMean(name, names)));
}

Device& openDevice(std::string_view name) {
    if (name != kHostDeviceName) {
        requireDevice(name);
    }
    return hostDevice();
}

} // namespace opscope
