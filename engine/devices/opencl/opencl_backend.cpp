#include "engine/devices/opencl/opencl_backend.h"

#include "engine/devices/opencl/opencl_device.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace opscope {
namespace opencl {
namespace {

constexpr int kFewestBlockThreads = 32;

std::vector<cl_platform_id> platformsOf(const Api& api) {
    cl_uint count = 0;
    const cl_int code = api.clGetPlatformIDs(0, nullptr, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0)) {
        throw Unavailable("the OpenCL loader finds no platform; install your GPU's OpenCL driver, or pocl-opencl-icd "
                          "to run on the processor");
    }
    check("clGetPlatformIDs", code);
    std::vector<cl_platform_id> platforms(count);
    check("clGetPlatformIDs", api.clGetPlatformIDs(count, platforms.data(), nullptr));
    return platforms;
}

std::vector<cl_device_id> devicesOf(const Api& api, cl_platform_id platform) {
    cl_uint count = 0;
    const cl_int code = api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && count == 0)) {
        return {};
    }
    check("clGetDeviceIDs", code);
    std::vector<cl_device_id> devices(count);
    check("clGetDeviceIDs", api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
    return devices;
}

class DeviceQuery {
public:
    DeviceQuery(const Api& api, cl_device_id device) : m_api(api), m_device(device) {}

    template <class Value>
    Value value(cl_device_info name) const {
        return valueOf<Value>("clGetDeviceInfo", m_api.clGetDeviceInfo, m_device, name);
    }
    std::string text(cl_device_info name) const {
        return textOf("clGetDeviceInfo", m_api.clGetDeviceInfo, m_device, name);
    }
    bool hasExtension(std::string_view name) const {
        return text(CL_DEVICE_EXTENSIONS).find(name) != std::string::npos;
    }

private:
    const Api& m_api;
    cl_device_id m_device;
};

/// Nothing if the kernels can run on it.
std::string whyUnusable(const DeviceQuery& query) {
    const std::string version = query.text(CL_DEVICE_VERSION);
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
        return "is older than OpenCL 1.2";
    }
    if (query.value<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) {
        return "is not available";
    }
    if (query.value<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
        return "has no compiler";
    }
    if (query.text(CL_DEVICE_PROFILE) != "FULL_PROFILE" && !query.hasExtension("cles_khr_int64")) {
        return "has no 64-bit integers";
    }
    if (query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE) < kFewestBlockThreads) {
        return fmt::format("cannot run groups of {} work-items", kFewestBlockThreads);
    }
    return {};
}

DeviceTraits traitsOf(const DeviceQuery& query) {
    constexpr std::size_t kBlockThreads = 256;
    constexpr std::int64_t kBlocksPerUnit = 16;
    const auto mostThreads = std::bit_floor(query.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    return {.language = DeviceLanguage::OpenCl,
            .hasFloat64 = query.hasExtension("cl_khr_fp64"),
            .blockThreads = static_cast<int>(std::min(kBlockThreads, mostThreads)),
            .fullGridBlocks = kBlocksPerUnit * query.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS),
            .runsOnCpu = (query.value<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0};
}

DeviceFacts factsOf(const DeviceQuery& query, cl_device_id device, const std::string& platform) {
    const bool isPocl = platform == "Portable Computing Language";
    const DeviceTraits traits = traitsOf(query);
    const std::string name = query.text(CL_DEVICE_NAME);
    const bool roundsCorrectly =
        (query.value<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return {.id = device,
            .info = {.kind = traits.runsOnCpu ? "cpu" : "gpu",
                     .model = fmt::format("{} ({}{})", name, isPocl ? "PoCL" : platform,
                                          traits.runsOnCpu ? ", runs on the CPU" : "")},
            .traits = traits,
            .memoryBytes = query.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE),
            .largestBufferBytes = query.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .compiler = fmt::format("{}\n{}\n{}\n{}", platform, name, query.text(CL_DEVICE_VERSION),
                                    query.text(CL_DRIVER_VERSION)),
            .buildOptions =
                std::string("-cl-std=CL1.2 -w") + (roundsCorrectly ? " -cl-fp32-correctly-rounded-divide-sqrt" : ""),
            .cachesItself = isPocl};
}

class OpenClBackend final : public Backend {
public:
    explicit OpenClBackend(std::function<Api()> load) : m_load(std::move(load)) {}

    void list(DeviceList& list) override {
        if (m_devices.empty() && m_problems.empty()) {
            discover();
        }
        for (const DeviceFacts& device : m_devices) {
            list.devices.push_back(device.info);
        }
        if (m_devices.empty()) {
            list.unavailable.push_back({"opencl", fmt::format("{}", fmt::join(m_problems, "; "))});
        }
    }

    std::unique_ptr<Accelerator> open(const DeviceInfo& device) override {
        const auto found =
            std::ranges::find(m_devices, device.name, [](const DeviceFacts& facts) { return facts.info.name; });
        if (found == m_devices.end()) {
            throw InputError(fmt::format("there is no device '{}'", device.name));
        }
        return openDevice(m_api, *found);
    }

private:
    /// One broken driver must not hide the devices of the others.
    template <class Step>
    void noteProblems(const Step& step) {
        try {
            step();
        } catch (const std::runtime_error& error) {
            m_problems.emplace_back(error.what());
        }
    }

    void discover() {
        noteProblems([&] {
            m_api = m_load();
            for (cl_platform_id platform : platformsOf(m_api)) {
                noteProblems([&] { addDevicesOf(platform); });
            }
        });
        std::ranges::stable_partition(m_devices, [](const DeviceFacts& device) { return !device.traits.runsOnCpu; });
        for (std::size_t index = 0; index < m_devices.size(); ++index) {
            m_devices[index].info.name = fmt::format("opencl:{}", index);
        }
    }

    void addDevicesOf(cl_platform_id platform) {
        const std::string name = textOf("clGetPlatformInfo", m_api.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
        const std::vector<cl_device_id> devices = devicesOf(m_api, platform);
        if (devices.empty()) {
            m_problems.push_back(fmt::format("the OpenCL platform '{}' has no device", name));
        }
        for (cl_device_id device : devices) {
            const DeviceQuery query(m_api, device);
            if (const std::string reason = whyUnusable(query); reason.empty()) {
                m_devices.push_back(factsOf(query, device, name));
            } else {
                m_problems.push_back(fmt::format("the OpenCL device '{}' {}", query.text(CL_DEVICE_NAME), reason));
            }
        }
    }

    std::function<Api()> m_load;
    Api m_api;
    std::vector<DeviceFacts> m_devices;
    std::vector<std::string> m_problems;
};

} // namespace
} // namespace opencl

std::unique_ptr<Backend> makeOpenClBackend() {
    return makeOpenClBackend([] { return opencl::loadApi("libOpenCL.so.1"); });
}

std::unique_ptr<Backend> makeOpenClBackend(std::function<opencl::Api()> load) {
    return std::make_unique<opencl::OpenClBackend>(std::move(load));
}

} // namespace opscope
