#pragma once

#include "engine/devices/accelerator.h"
#include "engine/execute/lane.h"
#include "kernels/codegen/generator.h"

#include <cstring>
#include <map>

namespace opscope {

class DeviceQueue;

/// Where a kernel runs, and the rows that it is charged to.
struct KernelSite {
    SiteId kernel{};
    SiteId launch{};
    /// Null on the host.
    DeviceQueue* queue = nullptr;

    /// Within the kernel's device.
    void copy(Lane& lane, void* to, const void* from, std::int64_t bytes) const;
};

/// All that one executable asks of one accelerator goes through here, to be counted, timed and checked for faults.
class DeviceQueue {
public:
    /// A DeviceProgram with its kernels compiled and its faults numbered.
    struct Program {
        DeviceProgram launches;
        std::vector<DeviceFunction> functions;
    };

    DeviceQueue(Runtime& runtime, Place place);
    ~DeviceQueue();
    DeviceQueue(const DeviceQueue&) = delete;
    DeviceQueue& operator=(const DeviceQueue&) = delete;

    Accelerator& accelerator() const { return m_accelerator; }
    const DeviceTraits& traits() const { return m_accelerator.traits(); }
    Place place() const { return m_place; }

    Program prepare(DeviceProgram program, const std::vector<KernelFault>& faults);
    /// The same, where one op is to blame for every fault.
    Program prepare(DeviceProgram program, SiteId site);
    /// `buffers` are the inputs and the outputs.
    void run(Lane& lane, const KernelSite& site, const Program& program, std::span<void* const> buffers);

    /// One launch of any kind: `work` gets the label to pass on.
    template <class Work>
    void launch(Lane& lane, const KernelSite& site, const Work& work) {
        const Tracer::Span span(lane.tracer(), site.launch);
        m_isBusy = true;
        work(label(site.kernel));
    }

    void upload(Lane& lane, SiteId site, void* to, const void* from, std::int64_t bytes);
    /// The data is there after the next wait.
    void download(Lane& lane, SiteId site, void* to, const void* from, std::int64_t bytes);
    /// Does nothing if no work is queued. Throws RunError if a kernel has met a fault.
    void wait(Lane& lane, SiteId site);

    /// For set-up and for reading results, which no trace covers.
    void uploadUntimed(void* to, const void* from, std::int64_t bytes);
    void downloadUntimed(void* to, const void* from, std::int64_t bytes);

    /// The number that a kernel stores in the fault word to report the first of these.
    std::int32_t faultCode(const std::vector<KernelFault>& faults);
    void* faultWord() const { return m_faultWord.data; }
    /// Whether work that can fault has been queued since the last wait, which then has to read the fault word.
    bool mayFault() const { return m_mayFault; }
    void expectFaults(bool mayFault) { m_mayFault = mayFault; }

    WorkLabel label(SiteId site);

private:
    [[noreturn]] void raise(std::int32_t code);

    Runtime& m_runtime;
    Accelerator& m_accelerator;
    Place m_place;
    Tensor m_faultWord;
    std::int32_t m_faultRead = 0;
    std::vector<KernelFault> m_faults;
    std::map<std::pair<SiteId, std::string>, std::int32_t> m_faultCodes;
    bool m_mayFault = false;
    bool m_isBusy = false;
    /// By site. A deque, as the device may keep the pointers.
    std::deque<std::string> m_names;
    std::vector<Tensor> m_scratch;
    std::vector<const void*> m_arguments;
};

inline void KernelSite::copy(Lane& lane, void* to, const void* from, std::int64_t bytes) const {
    const auto size = static_cast<std::size_t>(bytes);
    if (queue == nullptr) {
        lane.launch(kernel, [=] { std::memcpy(to, from, size); });
    } else if (bytes > 0) {
        queue->launch(lane, *this, [&](const WorkLabel& label) { queue->accelerator().copy(label, to, from, size); });
    }
}

} // namespace opscope
