#include "engine/devices/cuda/cuda_device.h"

#include "engine/devices/cuda/blas.h"
#include "engine/devices/cuda/second_stream.h"
#include "engine/devices/cuda/staging.h"
#include "engine/devices/cuda/stream_capture.h"

#include <algorithm>

namespace opscope::cuda {
namespace {

DeviceTraits traitsOf(const Driver& driver, CUdevice device) {
    DeviceTraits traits{.language = DeviceLanguage::Cuda};
    const int processors = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    const int threadsEach = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    traits.fullGridBlocks = std::max(processors * (threadsEach / traits.blockThreads), 1);
    return traits;
}

class CudaDevice final : public Accelerator {
public:
    CudaDevice(const std::shared_ptr<const Driver>& driver, const Gpu& gpu, const LibrarySearch& search)
        : m_name(gpu.info.name), m_traits(traitsOf(*driver, gpu.handle)), m_search(search),
          m_queue(std::make_shared<Queue>(driver, gpu.handle)), m_modules(*m_queue, gpu.compiler), m_staging(*m_queue),
          m_blas(search, *m_queue), m_capture(m_queue, m_modules) {}
    CudaDevice(const CudaDevice&) = delete;
    CudaDevice& operator=(const CudaDevice&) = delete;

    /// The members free what queued work may still use.
    ~CudaDevice() override {
        if (m_queue->tryEnter()) {
            m_queue->driver().cuStreamSynchronize(m_queue->stream());
        }
    }

    const std::string& name() const override { return m_name; }
    const DeviceTraits& traits() const override { return m_traits; }
    void* allocate(std::size_t bytes, bool /*isLongLived*/) override { return m_queue->allocate(bytes); }
    void release(void* memory) override { m_queue->release(memory); }

    DeviceFunction function(const std::shared_ptr<const DeviceSource>& source) override {
        return {m_modules.function(source)};
    }
    CompileCounts compileCounts() const override { return m_modules.counts(); }

    void launch(const WorkLabel& label, DeviceFunction function, std::int64_t blocks, int threads,
                std::span<const void* const> buffers, std::span<const std::int64_t> numbers) override {
        m_queue->launch(label, static_cast<CUfunction>(function.handle), blocks, threads, buffers, numbers);
    }
    LibraryCall libraryCall(const OpCall& call) override { return m_blas.prepare(call); }

    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        m_staging.upload(label, to, from, bytes);
    }
    void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        m_staging.download(label, to, from, bytes);
    }
    void copy(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        const Driver& driver = m_queue->driver();
        m_queue->submit(label, [&](CUstream stream) {
            driver.check(driver.cuMemcpyDtoDAsync(deviceAddress(to), deviceAddress(from), bytes, stream),
                         "cuMemcpyDtoDAsync");
        });
    }
    void synchronize() override { m_staging.synchronize(); }
    std::unique_ptr<StagingQueue> openStagingQueue() override {
        m_queue->requireNoCapture("a prefetch");
        return openSecondStream(m_queue);
    }

    void startTrace() override {
        synchronize();
        m_queue->exchangeTimer(nullptr);
        try {
            m_queue->exchangeTimer(startCuptiTimer(m_search, m_queue->driver().version));
        } catch (const Unavailable& error) {
            m_queue->exchangeTimer(startEventTimer(*m_queue, error.problem()));
        }
    }

    DeviceTrace finishTrace() override {
        const std::unique_ptr<WorkTimer> timer = m_queue->exchangeTimer(nullptr);
        synchronize();
        return timer ? timer->finish() : DeviceTrace{};
    }

    GraphCapture* graphCapture() override { return &m_capture; }

private:
    std::string m_name;
    DeviceTraits m_traits;
    LibrarySearch m_search;
    std::shared_ptr<Queue> m_queue;
    Modules m_modules;
    Staging m_staging;
    Blas m_blas;
    StreamCapture m_capture;
};

} // namespace

std::unique_ptr<Accelerator> openGpu(const std::shared_ptr<const Driver>& driver, const Gpu& gpu,
                                     const LibrarySearch& search) {
    return std::make_unique<CudaDevice>(driver, gpu, search);
}

} // namespace opscope::cuda
