#include "engine/devices/cuda/queue.h"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <limits>

namespace opscope::cuda {

NvtxRange::NvtxRange(const char* name) {
    nvtxRangePushA(name);
}

NvtxRange::~NvtxRange() {
    nvtxRangePop();
}

Queue::Queue(std::shared_ptr<const Driver> driver, CUdevice device) : m_driver(std::move(driver)), m_device(device) {
    m_driver->check(m_driver->cuDevicePrimaryCtxRetain(&m_context, device), "cuDevicePrimaryCtxRetain");
    try {
        m_streams.push_back(makeStream());
    } catch (...) {
        close();
        throw;
    }
}

Queue::~Queue() {
    close();
}

void Queue::close() noexcept {
    tryEnter();
    m_timer.reset();
    m_streams.clear();
    m_driver->cuDevicePrimaryCtxRelease(m_device);
}

const Driver& Queue::enter() const {
    m_driver->check(m_driver->cuCtxSetCurrent(m_context), "cuCtxSetCurrent");
    return *m_driver;
}

bool Queue::tryEnter() const noexcept {
    return m_driver->cuCtxSetCurrent(m_context) == CUDA_SUCCESS;
}

Owned<CUstream> Queue::makeStream() const {
    const RelaxedCapture relaxed(*this);
    CUstream created = nullptr;
    m_driver->check(m_driver->cuStreamCreate(&created, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    return {created, m_driver->cuStreamDestroy};
}

void Queue::launch(const WorkLabel& label, CUfunction function, std::int64_t blocks, int threads,
                   std::span<const void* const> buffers, std::span<const std::int64_t> numbers) {
    if (blocks <= 0) {
        return;
    }
    if (blocks > std::numeric_limits<std::int32_t>::max()) {
        throw RunError(fmt::format("a grid of {} blocks is more than CUDA can launch", blocks));
    }
    // The driver copies each argument from these addresses before it returns.
    m_arguments.clear();
    for (const void* const& buffer : buffers) {
        m_arguments.push_back(static_cast<void*>(const_cast<const void**>(&buffer)));
    }
    for (const std::int64_t& number : numbers) {
        m_arguments.push_back(const_cast<std::int64_t*>(&number));
    }
    submit(label, [&](CUstream target) {
        m_driver->check(m_driver->cuLaunchKernel(function, static_cast<unsigned>(blocks), 1, 1,
                                                 static_cast<unsigned>(threads), 1, 1, 0, target, m_arguments.data(),
                                                 nullptr),
                        "cuLaunchKernel");
    });
}

void Queue::synchronize() const {
    requireNoCapture("waiting for the device");
    m_driver->check(enter().cuStreamSynchronize(stream()), "cuStreamSynchronize");
}

Owned<CUevent> Queue::makeEvent(unsigned flags) const {
    CUevent event = nullptr;
    m_driver->check(enter().cuEventCreate(&event, flags), "cuEventCreate");
    return {event, m_driver->cuEventDestroy};
}

void* Queue::allocate(std::size_t bytes) const {
    const RelaxedCapture relaxed(*this);
    CUdeviceptr address = 0;
    const CUresult result = m_driver->cuMemAlloc(&address, std::max<std::size_t>(bytes, 1));
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        return nullptr;
    }
    m_driver->check(result, "cuMemAlloc");
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): the host never reads through it
}

void Queue::release(void* memory) noexcept {
    if (memory == nullptr) {
        return;
    }
    if (isCapturing()) {
        m_capturedMemory.push_back(memory);
    } else if (tryEnter()) {
        // cuMemFree does not promise to wait. Either call fails only on a lost device, which the next one reports.
        m_driver->cuStreamSynchronize(stream());
        m_driver->cuMemFree(deviceAddress(memory));
    }
}

void Queue::requireNoCapture(const char* action) const {
    if (isCapturing()) {
        throw Unavailable(fmt::format("{} cannot be part of a CUDA graph", action));
    }
}

void Queue::pushCapture() {
    if (m_captureDepth == m_streams.size()) {
        m_streams.push_back(makeStream());
    }
    ++m_captureDepth;
}

RelaxedCapture::RelaxedCapture(const Queue& queue) : m_driver(queue.enter()) {
    m_driver.check(m_driver.cuThreadExchangeStreamCaptureMode(&m_mode), "cuThreadExchangeStreamCaptureMode");
}

RelaxedCapture::~RelaxedCapture() {
    m_driver.cuThreadExchangeStreamCaptureMode(&m_mode);
}

} // namespace opscope::cuda
