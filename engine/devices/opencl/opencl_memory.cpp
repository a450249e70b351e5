#include "engine/devices/opencl/opencl_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace opscope::opencl {
namespace {

constexpr std::uintptr_t kFirstAddress = std::uintptr_t{1} << 62U;
constexpr std::uintptr_t kSlotBytes = std::uintptr_t{1} << 38U;
constexpr std::size_t kMostSlots = kFirstAddress / kSlotBytes;

/// A buffer cannot be empty, and near sizes should share spare buffers.
std::size_t capacityFor(std::size_t bytes) {
    constexpr std::size_t kGranule = 512;
    return std::max<std::size_t>(1, (bytes + kGranule - 1) / kGranule) * kGranule;
}

/// Past every slot for an address of the host.
std::size_t slotOf(const void* address) {
    return (std::bit_cast<std::uintptr_t>(address) - kFirstAddress) / kSlotBytes;
}

std::size_t takeLast(std::vector<std::size_t>& slots) {
    const std::size_t last = slots.back();
    slots.pop_back();
    return last;
}

} // namespace

Memory::Memory(const Api& api, cl_context context, const DeviceFacts& facts)
    : m_api(api), m_context(context), m_facts(facts) {}

void* Memory::allocate(std::size_t bytes) {
    if (bytes > m_facts.largestBufferBytes || bytes >= kSlotBytes) {
        return nullptr;
    }
    const std::scoped_lock lock(m_mutex);
    std::optional<std::size_t> slot = takeSpare(capacityFor(bytes));
    const bool isInherited = slot.has_value();
    if (!slot) {
        slot = takeNew(capacityFor(bytes));
    }
    if (!slot) {
        return nullptr;
    }
    m_slots[*slot].bytes = bytes;
    m_slots[*slot].isLive = true;
    m_slots[*slot].isInherited = isInherited;
    return std::bit_cast<void*>(kFirstAddress + *slot * kSlotBytes);
}

std::optional<std::size_t> Memory::takeSpare(std::size_t capacity) {
    const auto spare = m_spareSlots.find(capacity);
    if (spare == m_spareSlots.end() || spare->second.empty()) {
        return std::nullopt;
    }
    m_spareBytes -= capacity;
    return takeLast(spare->second);
}

std::optional<std::size_t> Memory::takeNew(std::size_t capacity) {
    // A sweep leaves buffers of sizes that never come again.
    if (m_spareBytes > m_facts.memoryBytes / 4) {
        dropSpares();
    }
    Owned<cl_mem> buffer = tryCreate(capacity);
    if (!buffer) {
        return std::nullopt;
    }
    if (m_emptySlots.empty()) {
        m_emptySlots.push_back(m_slots.size());
        m_slots.emplace_back();
    }
    const std::size_t slot = takeLast(m_emptySlots);
    m_slots[slot].buffer = std::move(buffer);
    m_heldBytes += capacity;
    return slot;
}

Owned<cl_mem> Memory::tryCreate(std::size_t capacity) const {
    // Drivers promise more than they have, and find out only when a buffer is first used.
    if (m_heldBytes + capacity > m_facts.memoryBytes || (m_emptySlots.empty() && m_slots.size() == kMostSlots)) {
        return {nullptr, nullptr};
    }
    try {
        return create("clCreateBuffer", m_api.clReleaseMemObject, m_api.clCreateBuffer, m_context, CL_MEM_READ_WRITE,
                      capacity, nullptr);
    } catch (const CallError& error) {
        if (!error.isOutOfMemory() && error.code() != CL_INVALID_BUFFER_SIZE) {
            throw;
        }
        return {nullptr, nullptr};
    }
}

void Memory::release(void* address) {
    if (locate(address).buffer == nullptr) {
        return;
    }
    const std::scoped_lock lock(m_mutex);
    Slot& slot = m_slots[slotOf(address)];
    slot.isLive = false;
    m_spareSlots[capacityFor(slot.bytes)].push_back(slotOf(address));
    m_spareBytes += capacityFor(slot.bytes);
}

bool Memory::takeIsInherited(const void* address) {
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_slots.at(slotOf(address)).isInherited, false);
}

void Memory::trim() {
    const std::scoped_lock lock(m_mutex);
    dropSpares();
}

void Memory::dropSpares() {
    for (const auto& [capacity, slots] : m_spareSlots) {
        for (const std::size_t slot : slots) {
            m_slots[slot].buffer.reset();
            m_emptySlots.push_back(slot);
        }
    }
    m_spareSlots.clear();
    m_heldBytes -= std::exchange(m_spareBytes, 0);
}

BufferOffset Memory::locate(const void* address, std::size_t bytes) const {
    if (address == nullptr) {
        return {};
    }
    const std::size_t slot = slotOf(address);
    const std::size_t offset = std::bit_cast<std::uintptr_t>(address) % kSlotBytes;
    const std::scoped_lock lock(m_mutex);
    if (slot >= m_slots.size() || !m_slots[slot].isLive || offset + bytes > m_slots[slot].bytes) {
        throw RunError(fmt::format("the {} bytes at {} lie in no buffer of {}", bytes, address, m_facts.info.name));
    }
    return {m_slots[slot].buffer.get(), static_cast<cl_long>(offset)};
}

} // namespace opscope::opencl
