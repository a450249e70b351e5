#include "engine/devices/device_set.h"

#include "engine/devices/host_device.h"

#include <algorithm>

namespace opscope {

Place DeviceSet::add(std::string_view name) {
    if (name == kHostDeviceName) {
        return Place::Host;
    }
    Accelerator* opened = &openAccelerator(name);
    auto found = std::ranges::find(m_accelerators, opened);
    if (found == m_accelerators.end()) {
        found = m_accelerators.insert(found, opened);
    }
    return static_cast<Place>(found - m_accelerators.begin() + 1);
}

Device& DeviceSet::device(Place place) const {
    return place == Place::Host ? hostDevice() : accelerator(place);
}

std::vector<Place> DeviceSet::places() const {
    std::vector<Place> all;
    for (std::size_t index = 0; index <= m_accelerators.size(); ++index) {
        all.push_back(static_cast<Place>(index));
    }
    return all;
}

} // namespace opscope
