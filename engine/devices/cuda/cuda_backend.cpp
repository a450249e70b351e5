#include "engine/devices/cuda/cuda_backend.h"

#include "engine/devices/cuda/cuda_device.h"
#include "engine/devices/cuda/driver.h"
#include "engine/devices/cuda/work_timer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace opscope::cuda {
namespace {

class CudaBackend final : public Backend {
public:
    explicit CudaBackend(LibrarySearch search) : m_search(std::move(search)) {}

    void list(DeviceList& list) override {
        survey();
        for (const Gpu& gpu : m_gpus) {
            list.devices.push_back(gpu.info);
        }
        list.unavailable.insert(list.unavailable.end(), m_missing.begin(), m_missing.end());
    }

    std::unique_ptr<Accelerator> open(const DeviceInfo& device) override {
        survey();
        const auto gpu = std::ranges::find_if(m_gpus, [&](const Gpu& each) { return each.info.name == device.name; });
        if (gpu == m_gpus.end()) {
            throw InputError(fmt::format("there is no device '{}'", device.name));
        }
        return openGpu(m_driver, *gpu, m_search);
    }

private:
    void survey() {
        const std::scoped_lock lock(m_mutex);
        if (std::exchange(m_wasSurveyed, true)) {
            return;
        }
        try {
            findGpus();
        } catch (const std::exception& error) {
            m_missing.push_back({"cuda", error.what()});
        }
    }

    void findGpus() {
        openFirst(m_search.candidates(Library::Driver, 0), "no NVIDIA driver (libcuda.so.1) was found",
                  [&](const VendorLibrary& library) { m_driver = std::make_shared<const Driver>(library); });
        int count = 0;
        m_driver->check(m_driver->cuDeviceGetCount(&count), "cuDeviceGetCount");
        if (count == 0) {
            throw Unavailable("the NVIDIA driver finds no GPU");
        }
        for (int ordinal = 0; ordinal < count; ++ordinal) {
            addGpu(ordinal);
        }
        if (!m_gpus.empty()) {
            noteOptionalLibraries();
        }
    }

    void addGpu(int ordinal) {
        const Driver& driver = *m_driver;
        CUdevice device = 0;
        driver.check(driver.cuDeviceGet(&device, ordinal), "cuDeviceGet");
        std::array<char, 256> model{};
        driver.check(driver.cuDeviceGetName(model.data(), model.size() - 1, device), "cuDeviceGetName");
        const int architecture = driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                 driver.attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        const DeviceInfo info{fmt::format("cuda:{}", ordinal), "gpu", model.data()};
        try {
            m_gpus.push_back({info, device, Compiler(m_search, driver.version, architecture)});
        } catch (const RunError& error) {
            m_missing.push_back({"cuda", fmt::format("{} ({}): {}", info.name, info.model, error.problem())});
        }
    }

    /// The GPUs work without them, but the user should know why the numbers differ.
    void noteOptionalLibraries() {
        const int major = m_driver->version.major();
        if (!m_search.isInstalled(Library::Cublas, major)) {
            m_missing.push_back(
                {"cublas", fmt::format("cuBLAS (libcublas.so.{}) was not found, so matmul uses a slower "
                                       "kernel of Opscope's own",
                                       major)});
        }
        if (const std::string problem = whyNoCupti(m_search, m_driver->version); !problem.empty()) {
            m_missing.push_back({"cupti", problem + ", so device times come from events, and a graph is one span"});
        }
    }

    LibrarySearch m_search;
    std::mutex m_mutex;
    bool m_wasSurveyed = false;
    std::shared_ptr<const Driver> m_driver;
    std::vector<Gpu> m_gpus;
    std::vector<UnavailableBackend> m_missing;
};

} // namespace
} // namespace opscope::cuda

namespace opscope {

std::unique_ptr<Backend> makeCudaBackend() {
    return std::make_unique<cuda::CudaBackend>(cuda::LibrarySearch());
}

std::unique_ptr<Backend> makeCudaBackend(const CudaLibraryPaths& paths) {
    return std::make_unique<cuda::CudaBackend>(cuda::LibrarySearch(paths));
}

} // namespace opscope
