#include "engine/devices/device_list.h"

#include "engine/devices/accelerator.h"
#include "engine/devices/cuda/cuda_backend.h"
#include "engine/devices/host_device.h"
#include "engine/devices/opencl/opencl_backend.h"
#include "engine/platform/processor.h"
#include "engine/workload/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

namespace opscope {
namespace {

DeviceInfo hostInfo() {
    return {std::string(kHostDeviceName), "cpu", processorModel()};
}

std::string_view prefixOf(std::string_view name) {
    return name.substr(0, name.find(':'));
}

/// A back end and its devices. Its driver is loaded only when somebody asks about them.
class Family {
public:
    explicit Family(std::unique_ptr<Backend> backend) : m_backend(std::move(backend)) {}

    const DeviceList& list() {
        if (!m_list) {
            m_backend->list(m_list.emplace());
        }
        return *m_list;
    }

    Accelerator& open(const DeviceInfo& device) {
        std::unique_ptr<Accelerator>& opened = m_opened[device.name];
        if (!opened) {
            opened = m_backend->open(device);
        }
        return *opened;
    }

private:
    std::unique_ptr<Backend> m_backend;
    std::optional<DeviceList> m_list;
    std::map<std::string, std::unique_ptr<Accelerator>> m_opened;
};

class Registry {
public:
    Registry() {
        serve("cuda", makeCudaBackend());
        serve("opencl", makeOpenClBackend());
    }

    void serve(std::string_view prefix, std::unique_ptr<Backend> backend) {
        const std::scoped_lock lock(m_mutex);
        m_serving[std::string(prefix)] = m_families.emplace_back(std::make_unique<Family>(std::move(backend))).get();
    }

    DeviceList list() {
        const std::scoped_lock lock(m_mutex);
        DeviceList all{{hostInfo()}, {}};
        for (const auto& [prefix, family] : m_serving) {
            std::ranges::copy(family->list().devices, std::back_inserter(all.devices));
            std::ranges::copy(family->list().unavailable, std::back_inserter(all.unavailable));
        }
        return all;
    }

    std::optional<DeviceInfo> find(std::string_view name) {
        const std::scoped_lock lock(m_mutex);
        const auto family = m_serving.find(prefixOf(name));
        if (family == m_serving.end()) {
            return std::nullopt;
        }
        const std::vector<DeviceInfo>& devices = family->second->list().devices;
        const auto found = std::ranges::find(devices, name, &DeviceInfo::name);
        return found == devices.end() ? std::nullopt : std::optional(*found);
    }

    Accelerator& open(const DeviceInfo& device) {
        const std::scoped_lock lock(m_mutex);
        return m_serving.at(std::string(prefixOf(device.name)))->open(device);
    }

private:
    std::mutex m_mutex;
    /// With those that were replaced, as their devices may still be in use.
    std::vector<std::unique_ptr<Family>> m_families;
    std::map<std::string, Family*, std::less<>> m_serving;
};

/// Never destroyed: drivers shut themselves down at exit, in no set order.
Registry& registry() {
    static auto* const instance = new Registry;
    return *instance;
}

[[noreturn]] void refuse(std::string_view name) {
    const DeviceList list = listDevices();
    std::vector<std::string_view> names;
    names.reserve(list.devices.size());
    for (const DeviceInfo& device : list.devices) {
        names.push_back(device.name);
    }
    const auto missing = std::ranges::find(list.unavailable, prefixOf(name), &UnavailableBackend::backend);
    throw InputError(fmt::format("there is no device '{}' (this machine has {}){}", name, fmt::join(names, ", "),
                                 missing == list.unavailable.end() ? didYouMean(name, names) : ": " + missing->reason));
}

} // namespace

DeviceList listDevices() {
    return registry().list();
}

std::optional<DeviceInfo> findDevice(std::string_view name) {
    return name == kHostDeviceName ? hostInfo() : registry().find(name);
}

DeviceInfo requireDevice(std::string_view name) {
    std::optional<DeviceInfo> device = findDevice(name);
    if (!device) {
        refuse(name);
    }
    return std::move(*device);
}

Accelerator& openAccelerator(std::string_view name) {
    if (name == kHostDeviceName) {
        throw InputError(fmt::format("{} is the host, not an accelerator", name));
    }
    return registry().open(requireDevice(name));
}

void replaceBackend(std::string_view prefix, std::unique_ptr<Backend> backend) {
    registry().serve(prefix, std::move(backend));
}

} // namespace opscope
