#include "engine/check/lower.h"
#include "engine/devices/accelerator.h"
#include "engine/execute/executable.h"
#include "engine/workload/workload_file.h"
#include "tests/cuda/kernel_sources.h"

#include <gtest/gtest.h>

#include <cstring>

namespace opscope::cuda {
namespace {

constexpr const char* kDeviceName = "recorder:0";
constexpr int kMostLaunches = 2000;
constexpr std::int64_t kMemoryCapBytes = std::int64_t{64} << 20;

struct Record {
    KernelSources sources;
    /// Kernels do nothing, so this is in every byte of their results. It decides which way the host's branches go.
    int fill = 0;
    int launches = 0;
};

class IdleGraph final : public CapturedGraph {
public:
    void launch(const WorkLabel& /*label*/) override {}
};

class PlainCopies final : public StagingQueue {
public:
    void markLastRead(std::size_t /*slot*/) override {}
    void waitUntilRead(std::size_t /*slot*/) override {}
    void upload(const WorkLabel& /*label*/, void* to, const void* from, std::size_t bytes) override {
        std::memcpy(to, from, bytes);
    }
};

/// A CUDA device that notes the sources it is given, and runs none.
class Recorder final : public Accelerator, public GraphCapture {
public:
    explicit Recorder(std::shared_ptr<Record> record) : m_record(std::move(record)) {}

    const std::string& name() const override { return m_name; }
    const DeviceTraits& traits() const override { return m_traits; }
    void* allocate(std::size_t bytes, bool /*isLongLived*/) override {
        return std::memset(operator new(bytes), m_record->fill, bytes);
    }
    void release(void* memory) override { operator delete(memory); }

    DeviceFunction function(const std::shared_ptr<const DeviceSource>& source) override {
        m_record->sources.emplace(source->text, source->entryName);
        return {this};
    }
    CompileCounts compileCounts() const override { return {}; }
    void launch(const WorkLabel& /*label*/, DeviceFunction /*function*/, std::int64_t /*blocks*/, int /*threads*/,
                std::span<const void* const> /*buffers*/, std::span<const std::int64_t> /*numbers*/) override {
        if (++m_record->launches == kMostLaunches) {
            throw RunError("a loop whose test never changes");
        }
    }
    LibraryCall libraryCall(const OpCall& /*call*/) override { return {}; }

    void copy(const WorkLabel& /*label*/, void* to, const void* from, std::size_t bytes) override {
        std::memcpy(to, from, bytes);
    }
    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        copy(label, to, from, bytes);
    }
    void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        copy(label, to, from, bytes);
    }
    void synchronize() override {}
    std::unique_ptr<StagingQueue> openStagingQueue() override { return std::make_unique<PlainCopies>(); }
    void startTrace() override {}
    DeviceTrace finishTrace() override { return {}; }

    GraphCapture* graphCapture() override { return this; }
    std::unique_ptr<CapturedGraph> capture(const std::function<void()>& queueWork) override {
        queueWork();
        return std::make_unique<IdleGraph>();
    }
    std::string whyNoConditionalNodes() const override { return {}; }
    void captureWhile(const WorkLabel& /*label*/, const CapturedLoop& /*loop*/,
                      const std::function<void()>& queueBody) override {
        queueBody();
    }
    void captureIf(const WorkLabel& /*label*/, const void* /*flag*/, bool /*wanted*/,
                   const std::function<void()>& queueBody) override {
        queueBody();
    }

private:
    std::shared_ptr<Record> m_record;
    std::string m_name = kDeviceName;
    DeviceTraits m_traits;
};

class RecorderBackend final : public Backend {
public:
    explicit RecorderBackend(std::shared_ptr<Record> record) : m_record(std::move(record)) {}

    void list(DeviceList& list) override { list.devices.push_back({kDeviceName, "gpu", "Recorder"}); }
    std::unique_ptr<Accelerator> open(const DeviceInfo& /*device*/) override {
        return std::make_unique<Recorder>(m_record);
    }

private:
    std::shared_ptr<Record> m_record;
};

void recordCalls(const std::shared_ptr<const Program>& program, Record& record) {
    const std::shared_ptr<const Inputs> inputs = makeInputs(*program);
    for (const StrategyInfo& info : strategies()) {
        for (const int fill : {0, 1}) {
            record.fill = fill;
            record.launches = 0;
            Executable executable(
                program, inputs, {.strategy = info.strategy, .device = kDeviceName, .memoryCapBytes = kMemoryCapBytes});
            try {
                executable.call();
            } catch (const RunError&) { // NOLINT(bugprone-empty-catch): the data is nonsense, so a call may fail on it
            }
        }
    }
}

} // namespace

KernelSources sourcesOfWorkloads(const std::filesystem::path& folder) {
    const auto record = std::make_shared<Record>();
    replaceBackend("recorder", std::make_unique<RecorderBackend>(record));
    for (const std::filesystem::path path : std::filesystem::recursive_directory_iterator(folder)) {
        if (path.extension() != ".json") {
            continue;
        }
        std::shared_ptr<const Program> program;
        try {
            const Workload workload = loadWorkload(path);
            program = lower(workload, workload.params);
        } catch (const InputError&) {
            EXPECT_EQ(path.parent_path().filename(), "errors") << path;
            continue;
        }
        EXPECT_NO_THROW(recordCalls(program, *record)) << path;
    }
    return std::move(record->sources);
}

} // namespace opscope::cuda
