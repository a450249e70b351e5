#pragma once

#include "engine/devices/device.h"
#include "engine/errors.h"
#include "kernels/device/device_program.h"
#include "kernels/ops/op_call.h"

#include <functional>
#include <span>

namespace opscope {

/// The device has failed in a way that lasts until the process ends, so a worker has to be replaced.
class DeviceLost : public RunError {
public:
    using RunError::RunError;
};

/// Says on whose behalf work is queued.
struct WorkLabel {
    /// Comes back in the DeviceSpans of this work.
    std::int32_t tag = 0;
    /// The drawn node and its op, for profilers such as Nsight Systems.
    const char* name = "";
};

/// A kernel or a copy as the device timed it.
struct DeviceSpan {
    std::int32_t tag = 0;
    /// On std::chrono::steady_clock.
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
};

struct DeviceTrace {
    std::vector<DeviceSpan> spans;
    /// "cupti", "cuda_events" or "opencl_events".
    std::string method;
    /// Why the spans do not cover all the work, or nothing.
    std::string shortfall;
};

/// A compiled kernel, valid as long as its device.
struct DeviceFunction {
    void* handle = nullptr;
};

/// Queues a library's routine, given the op's inputs and its output.
using LibraryCall = std::function<void(const WorkLabel&, const void* const* inputs, void* output)>;

/// A loop whose test stays on the device.
struct CapturedLoop {
    /// One bool: the test's result, which the body has to write again at its end.
    const void* flag = nullptr;
    /// One int64 for the device to count steps in.
    void* steps = nullptr;
    std::int64_t maxSteps = 0;
    /// The loop ends once this int32 is not 0, and sets it to `faultCode` if the test holds after `maxSteps` steps.
    void* faultWord = nullptr;
    std::int32_t faultCode = 0;
};

class CapturedGraph {
public:
    virtual ~CapturedGraph() = default;

    /// Queues all its work. Its spans keep the tags under which the work was captured, where the device can tell them
    /// apart; otherwise there is one, with this tag.
    virtual void launch(const WorkLabel& label) = 0;
};

/// Records work instead of running it. While it does, Accelerator's launch, copy, allocate and library calls may be
/// used, with functions that were compiled before.
class GraphCapture {
public:
    virtual ~GraphCapture() = default;

    /// Throws Unavailable if the device refuses the graph. The device is usable afterwards whatever is thrown.
    virtual std::unique_ptr<CapturedGraph> capture(const std::function<void()>& queueWork) = 0;

    /// Why the next two cannot be used, or nothing. They nest.
    virtual std::string whyNoConditionalNodes() const = 0;
    virtual void captureWhile(const WorkLabel& label, const CapturedLoop& loop,
                              const std::function<void()>& queueBody) = 0;
    /// The body runs if the bool at `flag` equals `wanted`.
    virtual void captureIf(const WorkLabel& label, const void* flag, bool wanted,
                           const std::function<void()>& queueBody) = 0;
};

/// A second queue, on which a producer thread uploads through pinned memory while another thread uses the accelerator.
/// Its slots are numbers by which the two threads agree when a buffer may be written again.
class StagingQueue {
public:
    virtual ~StagingQueue() = default;

    /// For the thread that uses the accelerator: the work queued so far is the last that reads the slot's buffers.
    virtual void markLastRead(std::size_t slot) = 0;
    /// For the producer: waits until that work has run. Returns at once if the slot has no mark.
    virtual void waitUntilRead(std::size_t slot) = 0;
    /// For the producer: the data is on the device when it returns. It is not asked for 0 bytes.
    virtual void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) = 0;
};

struct CompileCounts {
    int compiled = 0;
    int cached = 0;
};

/// A device with its own memory and one queue, on which work runs in order while the host goes on. One thread uses it
/// at a time, but not always the same one. Calls throw RunError, or DeviceLost; Unavailable if memory runs out.
class Accelerator : public Device {
public:
    virtual const DeviceTraits& traits() const = 0;

    /// Compiles the source, or finds it in memory or in the user's cache.
    virtual DeviceFunction function(const std::shared_ptr<const DeviceSource>& source) = 0;
    /// Since the device was opened; a function found in memory counts as neither.
    virtual CompileCounts compileCounts() const = 0;
    /// `buffers` ends with the fault word, and `numbers` starts with the fault base.
    virtual void launch(const WorkLabel& label, DeviceFunction function, std::int64_t blocks, int threads,
                        std::span<const void* const> buffers, std::span<const std::int64_t> numbers) = 0;
    /// A vendor's routine for the op, such as cuBLAS for matmul, or nothing.
    virtual LibraryCall libraryCall(const OpCall& call) = 0;

    /// Does not wait for the device, yet the host's memory may be changed as soon as it returns.
    virtual void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) = 0;
    /// The host's memory holds the data once `synchronize` has returned.
    virtual void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) = 0;
    /// Within the device. The two ranges do not overlap. None of the three copies is asked for 0 bytes.
    virtual void copy(const WorkLabel& label, void* to, const void* from, std::size_t bytes) = 0;
    virtual void synchronize() = 0;
    /// The producer that uses it may also call `allocate` and `release` meanwhile. Its uploads show in a trace.
    /// No trace or capture may start or finish while a producer runs.
    virtual std::unique_ptr<StagingQueue> openStagingQueue() = 0;

    /// Times all work from here on, at a cost that is not paid otherwise. A graph has to be captured after this.
    virtual void startTrace() = 0;
    /// Waits for the queue first.
    virtual DeviceTrace finishTrace() = 0;

    /// Null if the device has no graphs.
    virtual GraphCapture* graphCapture() = 0;
};

/// One family of accelerators, such as CUDA's.
class Backend {
public:
    virtual ~Backend() = default;

    /// Adds its devices to the list, or says precisely why it has none. Never throws.
    virtual void list(DeviceList& list) = 0;
    /// One of the devices that it listed.
    virtual std::unique_ptr<Accelerator> open(const DeviceInfo& device) = 0;
};

/// Opens a device of listDevices on first use, and keeps it open. Throws InputError that lists the devices there are.
Accelerator& openAccelerator(std::string_view name);

/// Serves the names `prefix:N` from this back end from now on. Tests use it to put a stand-in in a driver's place.
void replaceBackend(std::string_view prefix, std::unique_ptr<Backend> backend);

} // namespace opscope
