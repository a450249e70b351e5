#pragma once

#include "engine/devices/accelerator.h"
#include "kernels/ir/graph.h"

namespace opscope {

/// The devices that one executable spreads its ops over: the host, and the accelerators that it has asked for.
class DeviceSet {
public:
    /// Opens the device if it is new. Throws InputError that lists the devices there are.
    Place add(std::string_view name);

    Device& device(Place place) const;
    Accelerator& accelerator(Place place) const { return *m_accelerators[static_cast<std::size_t>(place) - 1]; }
    /// The host first.
    std::vector<Place> places() const;

private:
    std::vector<Accelerator*> m_accelerators;
};

} // namespace opscope
