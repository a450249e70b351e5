#include "tests/device_fused/watched_device.h"

#include "kernels/device/prelude.h"

#include <algorithm>
#include <map>
#include <utility>

namespace opscope::test {
namespace {

std::vector<SeenLaunch> g_launches;

class WatchedDevice final : public Accelerator {
public:
    WatchedDevice(std::string name, Accelerator& real)
        : m_name(std::move(name)), m_real(real), m_traits(real.traits()) {
        m_traits.runsOnCpu = m_name == kAsProcessor;
        m_traits.hasFloat64 = m_traits.hasFloat64 && m_name != kAsGpuWithoutFloat64;
        m_traits.blockThreads = std::min(m_traits.blockThreads, 64);
        m_traits.fullGridBlocks = 2;
    }

    const std::string& name() const override { return m_name; }
    const DeviceTraits& traits() const override { return m_traits; }

    DeviceFunction function(const std::shared_ptr<const DeviceSource>& source) override {
        // PoCL's compile time doubles with each barrier in a loop of unknown length, which a GPU's block reductions
        // are. So those come from the processor's prelude.
        DeviceTraits onProcessor = m_traits;
        onProcessor.runsOnCpu = true;
        auto changed = std::make_shared<DeviceSource>(*source);
        if (const std::string prelude = device::prelude(m_traits); changed->text.starts_with(prelude)) {
            changed->text.replace(0, prelude.size(), device::prelude(onProcessor));
        }
        const DeviceFunction compiled = m_real.function(changed);
        m_sources[compiled.handle] = source;
        return compiled;
    }

    void launch(const WorkLabel& label, DeviceFunction function, std::int64_t blocks, int threads,
                std::span<const void* const> buffers, std::span<const std::int64_t> numbers) override {
        g_launches.push_back({m_sources.at(function.handle), blocks, threads});
        m_real.launch(label, function, blocks, threads, buffers, numbers);
    }

    void* allocate(std::size_t bytes, bool isLongLived) override { return m_real.allocate(bytes, isLongLived); }
    void release(void* memory) override { m_real.release(memory); }
    CompileCounts compileCounts() const override { return m_real.compileCounts(); }
    LibraryCall libraryCall(const OpCall& call) override { return m_real.libraryCall(call); }
    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        m_real.upload(label, to, from, bytes);
    }
    void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        m_real.download(label, to, from, bytes);
    }
    void copy(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        m_real.copy(label, to, from, bytes);
    }
    void synchronize() override { m_real.synchronize(); }
    std::unique_ptr<StagingQueue> openStagingQueue() override { return m_real.openStagingQueue(); }
    void startTrace() override { m_real.startTrace(); }
    DeviceTrace finishTrace() override { return m_real.finishTrace(); }
    GraphCapture* graphCapture() override { return nullptr; }

private:
    std::string m_name;
    Accelerator& m_real;
    DeviceTraits m_traits;
    std::map<void*, std::shared_ptr<const DeviceSource>> m_sources;
};

class WatchedBackend final : public Backend {
public:
    explicit WatchedBackend(Accelerator& real) : m_real(real) {}

    void list(DeviceList& list) override {
        for (const char* name : {kAsProcessor, kAsGpu, kAsGpuWithoutFloat64}) {
            list.devices.push_back({name, "cpu", "opencl:0 under other traits"});
        }
    }

    std::unique_ptr<Accelerator> open(const DeviceInfo& device) override {
        return std::make_unique<WatchedDevice>(device.name, m_real);
    }

private:
    Accelerator& m_real;
};

} // namespace

bool hasBlockPerRow(const DeviceSource& source) {
    return source.text.find("row = BLOCK_ID") != std::string::npos;
}

bool provideWatchedDevices() {
    static const bool kAreProvided = [] {
        const std::vector<DeviceInfo> devices = listDevices().devices;
        if (std::ranges::find(devices, "opencl:0", &DeviceInfo::name) == devices.end()) {
            return false;
        }
        replaceBackend("watched", std::make_unique<WatchedBackend>(openAccelerator("opencl:0")));
        return true;
    }();
    return kAreProvided;
}

std::vector<SeenLaunch> takeLaunches() {
    return std::exchange(g_launches, {});
}

} // namespace opscope::test
