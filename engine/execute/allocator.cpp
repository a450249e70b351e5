#include "engine/execute/allocator.h"

#include "engine/devices/device.h"
#include "engine/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace opscope {
namespace {

constexpr double kMebibyte = 1024.0 * 1024.0;

struct SizeClass {
    std::size_t index;
    std::int64_t capacity;
};

/// Eight classes to each doubling, so that a tensor that grows in a loop finds its earlier buffers again.
SizeClass sizeClassOf(std::int64_t bytes) {
    constexpr std::int64_t kSmallest = 64;
    const auto last = static_cast<std::uint64_t>(std::max(bytes, kSmallest) - 1);
    const auto shift = static_cast<std::uint64_t>(std::bit_width(last)) - 4;
    const std::uint64_t steps = last >> shift;
    return {shift * 8 + steps - 8, static_cast<std::int64_t>((steps + 1) << shift)};
}

Buffer* pop(Buffer*& list) {
    return list == nullptr ? nullptr : std::exchange(list, list->nextFree);
}

void push(Buffer*& list, Buffer* buffer) {
    buffer->nextFree = std::exchange(list, buffer);
}

} // namespace

bool MemoryBudget::tryTake(std::int64_t bytes) {
    if (m_heldBytes.fetch_add(bytes, std::memory_order_relaxed) + bytes > m_capBytes) {
        giveBack(bytes);
        return false;
    }
    return true;
}

void MemoryBudget::refuse(std::int64_t bytes) const {
    throw Unavailable(fmt::format("it needs at least {:.1f} MiB, past the memory cap of {:.1f} MiB",
                                  static_cast<double>(m_heldBytes + bytes) / kMebibyte,
                                  static_cast<double>(m_capBytes) / kMebibyte));
}

Buffer* Allocator::acquire(std::int64_t bytes, std::int64_t room) {
    Buffer* buffer = nullptr;
    if (m_reuse != Reuse::Never) {
        const SizeClass size = sizeClassOf(std::max(bytes, room));
        buffer = pop(m_pool[size.index]);
        buffer = buffer != nullptr ? buffer : obtain(size.capacity);
    } else {
        buffer = obtain(bytes);
    }
    buffer->requested = bytes;
    buffer->references = 1;
    addLive(bytes);
    return buffer;
}

void Allocator::release(Buffer* buffer) {
    addLive(-buffer->requested);
    if (m_reuse != Reuse::Never) {
        push(m_pool[sizeClassOf(buffer->capacity).index], buffer);
    } else {
        surrender(buffer);
    }
}

void* Allocator::tryAllocate(std::int64_t capacity) {
    if (!m_budget.tryTake(capacity)) {
        return nullptr;
    }
    void* data = m_device.allocate(static_cast<std::size_t>(capacity), m_reuse != Reuse::Never);
    if (data == nullptr) {
        m_budget.giveBack(capacity);
    }
    return data;
}

Buffer* Allocator::obtain(std::int64_t capacity) {
    void* data = tryAllocate(capacity);
    if (data == nullptr && m_reuse == Reuse::Pooled) {
        emptyPool();
        data = tryAllocate(capacity);
    }
    if (data == nullptr && !m_budget.hasRoomFor(capacity)) {
        m_budget.refuse(capacity);
    }
    if (data == nullptr) {
        throw Unavailable(fmt::format("{} has no memory left for a tensor of {:.1f} MiB", m_device.name(),
                                      static_cast<double>(capacity) / kMebibyte));
    }
    Buffer* buffer = m_spareHeaders != nullptr ? pop(m_spareHeaders) : &m_headers.emplace_back();
    *buffer = {.data = data, .capacity = capacity, .home = this};
    return buffer;
}

void Allocator::surrender(Buffer* buffer) {
    m_device.release(buffer->data);
    m_budget.giveBack(buffer->capacity);
    push(m_spareHeaders, buffer);
}

void Allocator::emptyPool() {
    for (Buffer*& list : m_pool) {
        while (Buffer* buffer = pop(list)) {
            surrender(buffer);
        }
    }
}

} // namespace opscope
