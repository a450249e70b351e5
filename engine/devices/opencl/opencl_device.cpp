#include "engine/devices/opencl/opencl_device.h"

#include "engine/devices/opencl/opencl_kernels.h"
#include "engine/devices/opencl/opencl_staging.h"
#include "engine/devices/opencl/opencl_transfers.h"
#include "engine/platform/cycle_clock.h"

#include <fmt/core.h>

#include <utility>

namespace opscope::opencl {
namespace {

class OpenClDevice final : public Accelerator, private StagingOwner {
public:
    OpenClDevice(Api api, DeviceFacts facts)
        : m_api(std::move(api)), m_facts(std::move(facts)),
          m_context(create("clCreateContext", m_api.clReleaseContext, m_api.clCreateContext, nullptr, 1U, &m_facts.id,
                           nullptr, nullptr)),
          m_plainQueue(createQueue(0)), m_profilingQueue(createQueue(CL_QUEUE_PROFILING_ENABLE)),
          m_memory(m_api, m_context.get(), m_facts), m_kernels(m_api, m_context.get(), m_facts), m_transfers(m_api) {}

    /// Queued uploads still read their staging memory.
    ~OpenClDevice() override { m_api.clFinish(queue()); }
    OpenClDevice(const OpenClDevice&) = delete;
    OpenClDevice& operator=(const OpenClDevice&) = delete;

    const std::string& name() const override { return m_facts.info.name; }
    const DeviceTraits& traits() const override { return m_facts.traits; }
    CompileCounts compileCounts() const override { return m_kernels.counts(); }
    LibraryCall libraryCall(const OpCall& /*call*/) override { return {}; }
    GraphCapture* graphCapture() override { return nullptr; }

    void* allocate(std::size_t bytes, bool /*isLongLived*/) override {
        return translated([&] {
            if (void* address = m_memory.allocate(bytes)) {
                return address;
            }
            // The driver frees a buffer only when the work that uses it is done.
            m_memory.trim();
            check("clFinish", m_api.clFinish(queue()));
            return m_memory.allocate(bytes);
        });
    }

    void release(void* memory) override { m_memory.release(memory); }

    DeviceFunction function(const std::shared_ptr<const DeviceSource>& source) override {
        return translated([&] { return DeviceFunction{m_kernels.get(source)}; });
    }

    void launch(const WorkLabel& label, DeviceFunction function, std::int64_t blocks, int threads,
                std::span<const void* const> buffers, std::span<const std::int64_t> numbers) override {
        if (blocks == 0) {
            return;
        }
        auto* kernel = static_cast<cl_kernel>(function.handle);
        const auto groupSize = static_cast<std::size_t>(threads);
        const std::size_t gridSize = static_cast<std::size_t>(blocks) * groupSize;
        translated([&] {
            setArguments(kernel, buffers, numbers);
            submit(label, "clEnqueueNDRangeKernel", [&](cl_event* event) {
                return m_api.clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &gridSize, &groupSize, 0, nullptr,
                                                    event);
            });
        });
    }

    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        const BufferOffset target = m_memory.locate(to, bytes);
        translated([&] {
            Transfers::Staging staging = m_transfers.stage(from, bytes);
            const void* staged = staging.data();
            transfer(label, "clEnqueueWriteBuffer", std::move(staging), [&](cl_event* event) {
                return m_api.clEnqueueWriteBuffer(queue(), target.buffer, CL_FALSE, target.bytes, bytes, staged, 0,
                                                  nullptr, event);
            });
        });
    }

    void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        const BufferOffset source = m_memory.locate(from, bytes);
        translated([&] {
            transfer(label, "clEnqueueReadBuffer", {}, [&](cl_event* event) {
                return m_api.clEnqueueReadBuffer(queue(), source.buffer, CL_FALSE, source.bytes, bytes, to, 0, nullptr,
                                                 event);
            });
        });
    }

    void copy(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        const BufferOffset source = m_memory.locate(from, bytes);
        const BufferOffset target = m_memory.locate(to, bytes);
        translated([&] {
            submit(label, "clEnqueueCopyBuffer", [&](cl_event* event) {
                return m_api.clEnqueueCopyBuffer(queue(), source.buffer, target.buffer, source.bytes, target.bytes,
                                                 bytes, 0, nullptr, event);
            });
        });
    }

    void synchronize() override {
        translated([&] {
            check("clFinish", m_api.clFinish(queue()));
            m_transfers.collect();
        });
    }

    std::unique_ptr<StagingQueue> openStagingQueue() override {
        return translated(
            [&] { return makeStagingQueue(m_api, m_context.get(), createQueue(CL_QUEUE_PROFILING_ENABLE), *this); });
    }

    void startTrace() override {
        synchronize();
        m_trace = std::make_unique<EventTrace>(m_api);
    }

    DeviceTrace finishTrace() override {
        cl_command_queue traced = queue();
        const std::unique_ptr<EventTrace> events = std::move(m_trace);
        return translated([&] {
            check("clFinish", m_api.clFinish(traced));
            m_transfers.collect();
            return events ? events->read() : DeviceTrace();
        });
    }

private:
    Owned<cl_command_queue> createQueue(cl_command_queue_properties properties) const {
        return create("clCreateCommandQueue", m_api.clReleaseCommandQueue, m_api.clCreateCommandQueue, m_context.get(),
                      m_facts.id, properties);
    }

    /// A queue that can be profiled is slower, whether or not anybody asks for its events.
    cl_command_queue queue() const override { return m_trace ? m_profilingQueue.get() : m_plainQueue.get(); }
    Memory& memory() override { return m_memory; }
    EventTrace* trace() const override { return m_trace.get(); }

    void setArguments(cl_kernel kernel, std::span<const void* const> buffers,
                      std::span<const std::int64_t> numbers) const {
        cl_uint index = 0;
        const auto set = [&](std::size_t bytes, const void* value) {
            check("clSetKernelArg", m_api.clSetKernelArg(kernel, index++, bytes, value));
        };
        for (const void* address : buffers) {
            const BufferOffset place = m_memory.locate(address);
            set(sizeof(cl_mem), static_cast<const void*>(&place.buffer));
            set(sizeof place.bytes, &place.bytes);
        }
        for (const std::int64_t& number : numbers) {
            set(sizeof number, &number);
        }
    }

    /// The command's event is null unless it is needed or traced.
    template <class Enqueue>
    Owned<cl_event> enqueue(const WorkLabel& label, const char* call, bool needsEvent, const Enqueue& command) {
        const std::int64_t beforeNs = m_trace ? steadyNanoseconds() : 0;
        cl_event event = nullptr;
        check(call, command(needsEvent || m_trace ? &event : nullptr));
        Owned<cl_event> owned(event, m_api.clReleaseEvent);
        if (m_trace) {
            m_trace->add(label.tag, beforeNs, event);
        }
        return owned;
    }

    /// Without the flush, a driver may hold all work back until the host waits, and the two would never overlap.
    template <class Enqueue>
    void submit(const WorkLabel& label, const char* call, const Enqueue& command) {
        enqueue(label, call, false, command);
        check("clFlush", m_api.clFlush(queue()));
    }

    template <class Enqueue>
    void transfer(const WorkLabel& label, const char* call, Transfers::Staging staging, const Enqueue& command) {
        m_transfers.add(enqueue(label, call, true, command), std::move(staging));
        check("clFlush", m_api.clFlush(queue()));
    }

    /// Drivers give the same codes for a lack of memory and for a crashed kernel. Only the crash breaks the queue.
    std::exception_ptr errorFor(const CallError& error) override {
        if (m_api.clFinish(queue()) != CL_SUCCESS) {
            return std::make_exception_ptr(DeviceLost(fmt::format("{} has stopped working: {}", name(), error.what())));
        }
        if (error.isOutOfMemory()) {
            m_memory.trim();
            return std::make_exception_ptr(Unavailable(fmt::format("{} has no memory left: {}", name(), error.what())));
        }
        return std::make_exception_ptr(RunError(fmt::format("{}: {}", name(), error.what())));
    }

    Api m_api;
    DeviceFacts m_facts;
    Owned<cl_context> m_context;
    Owned<cl_command_queue> m_plainQueue;
    Owned<cl_command_queue> m_profilingQueue;
    Memory m_memory;
    Kernels m_kernels;
    Transfers m_transfers;
    /// Null unless tracing.
    std::unique_ptr<EventTrace> m_trace;
};

} // namespace

std::unique_ptr<Accelerator> openDevice(const Api& api, const DeviceFacts& facts) {
    try {
        return std::make_unique<OpenClDevice>(api, facts);
    } catch (const CallError& error) {
        throw RunError(fmt::format("cannot open {}: {}", facts.info.name, error.what()));
    }
}

} // namespace opscope::opencl
