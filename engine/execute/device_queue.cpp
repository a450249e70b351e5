#include "engine/execute/device_queue.h"

#include "engine/devices/device_set.h"
#include "engine/execute/runtime.h"

namespace opscope {
namespace {

/// The tag of work that belongs to no row of a trace.
constexpr WorkLabel kUnlisted{-1, "opscope"};

void countTransfer(const Lane& lane, SiteId site, std::int64_t bytes) {
    if (lane.tracer() != nullptr) {
        lane.tracer()->addBytes(site, bytes);
    }
}

} // namespace

DeviceQueue::DeviceQueue(Runtime& runtime, Place place)
    : m_runtime(runtime), m_accelerator(runtime.devices().accelerator(place)), m_place(place),
      m_faultWord{.place = place} {
    runtime.lane(0).provide(m_faultWord, sizeof m_faultRead);
    uploadUntimed(m_faultWord.data, &m_faultRead, sizeof m_faultRead);
}

DeviceQueue::~DeviceQueue() {
    try {
        m_accelerator.synchronize();
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the call that broke the device has reported it
    }
}

DeviceQueue::Program DeviceQueue::prepare(DeviceProgram program, const std::vector<KernelFault>& faults) {
    const std::int64_t faultBase = program.faults.empty() ? 0 : faultCode(faults);
    Program prepared{std::move(program), {}};
    for (KernelLaunch& each : prepared.launches.launches) {
        prepared.functions.push_back(m_accelerator.function(each.source));
        each.numbers.insert(each.numbers.begin(), faultBase);
    }
    return prepared;
}

DeviceQueue::Program DeviceQueue::prepare(DeviceProgram program, SiteId site) {
    std::vector<KernelFault> faults;
    faults.reserve(program.faults.size());
    for (const std::string& message : program.faults) {
        faults.push_back({site, message});
    }
    return prepare(std::move(program), faults);
}

std::int32_t DeviceQueue::faultCode(const std::vector<KernelFault>& faults) {
    // eager prepares an op each time that it runs, and must get the same numbers.
    std::string messages;
    for (const KernelFault& fault : faults) {
        messages += std::to_string(static_cast<int>(fault.site)) + fault.message;
    }
    const auto [entry, isNew] =
        m_faultCodes.try_emplace({faults.front().site, std::move(messages)}, m_faults.size() + 1);
    if (isNew) {
        m_faults.insert(m_faults.end(), faults.begin(), faults.end());
    }
    return entry->second;
}

void DeviceQueue::run(Lane& lane, const KernelSite& site, const Program& program, std::span<void* const> buffers) {
    m_scratch.assign(program.launches.scratchBytes.size(), {.place = m_place});
    for (std::size_t index = 0; index < m_scratch.size(); ++index) {
        lane.provide(m_scratch[index], program.launches.scratchBytes[index]);
    }
    m_mayFault = m_mayFault || !program.launches.faults.empty();
    for (std::size_t index = 0; index < program.functions.size(); ++index) {
        const KernelLaunch& each = program.launches.launches[index];
        m_arguments.clear();
        for (const int number : each.buffers) {
            const auto position = static_cast<std::size_t>(number);
            m_arguments.push_back(position < buffers.size() ? buffers[position]
                                                            : m_scratch[position - buffers.size()].data);
        }
        m_arguments.push_back(m_faultWord.data);
        launch(lane, site, [&](const WorkLabel& label) {
            m_accelerator.launch(label, program.functions[index], each.blocks, each.threads, m_arguments, each.numbers);
        });
    }
    m_scratch.clear();
}

void DeviceQueue::upload(Lane& lane, SiteId site, void* to, const void* from, std::int64_t bytes) {
    if (bytes > 0) {
        const Tracer::Span span(lane.tracer(), site);
        countTransfer(lane, site, bytes);
        m_isBusy = true;
        m_accelerator.upload(label(site), to, from, static_cast<std::size_t>(bytes));
    }
}

void DeviceQueue::download(Lane& lane, SiteId site, void* to, const void* from, std::int64_t bytes) {
    if (bytes > 0) {
        const Tracer::Span span(lane.tracer(), site);
        countTransfer(lane, site, bytes);
        m_isBusy = true;
        m_accelerator.download(label(site), to, from, static_cast<std::size_t>(bytes));
    }
}

void DeviceQueue::wait(Lane& lane, SiteId site) {
    if (!std::exchange(m_isBusy, false)) {
        return;
    }
    const Tracer::Span span(lane.tracer(), site);
    if (std::exchange(m_mayFault, false)) {
        m_accelerator.download(kUnlisted, &m_faultRead, m_faultWord.data, sizeof m_faultRead);
    }
    m_accelerator.synchronize();
    if (m_faultRead != 0) {
        raise(std::exchange(m_faultRead, 0));
    }
}

void DeviceQueue::raise(std::int32_t code) {
    uploadUntimed(m_faultWord.data, &m_faultRead, sizeof m_faultRead);
    const KernelFault& fault = m_faults.at(static_cast<std::size_t>(code - 1));
    throw RunError(m_runtime.sites()[fault.site].node, fault.message);
}

void DeviceQueue::uploadUntimed(void* to, const void* from, std::int64_t bytes) {
    if (bytes > 0) {
        m_accelerator.upload(kUnlisted, to, from, static_cast<std::size_t>(bytes));
    }
}

void DeviceQueue::downloadUntimed(void* to, const void* from, std::int64_t bytes) {
    if (bytes > 0) {
        m_accelerator.download(kUnlisted, to, from, static_cast<std::size_t>(bytes));
        m_accelerator.synchronize();
    }
}

WorkLabel DeviceQueue::label(SiteId site) {
    while (m_names.size() <= static_cast<std::size_t>(site)) {
        const Site& next = m_runtime.sites()[static_cast<SiteId>(m_names.size())];
        m_names.push_back(next.node.empty() ? next.op : next.node + ": " + next.op);
    }
    return {static_cast<std::int32_t>(site), m_names[static_cast<std::size_t>(site)].c_str()};
}

} // namespace opscope
