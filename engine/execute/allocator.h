#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <utility>

namespace opscope {

class Allocator;
class Device;

struct Buffer {
    void* data = nullptr;
    std::int64_t capacity = 0;
    std::int64_t requested = 0;
    /// Not atomic: a buffer belongs to one lane, and other lanes only borrow its data.
    std::int64_t references = 0;
    Allocator* home = nullptr;
    Buffer* nextFree = nullptr;
};

/// The tensor memory that all lanes of one executable hold, against its cap.
class MemoryBudget {
public:
    MemoryBudget(std::int64_t capBytes, std::int64_t inputBytes) : m_capBytes(capBytes), m_heldBytes(inputBytes) {}

    bool hasRoomFor(std::int64_t bytes) const { return m_heldBytes + bytes <= m_capBytes; }
    bool tryTake(std::int64_t bytes);
    void giveBack(std::int64_t bytes) { m_heldBytes.fetch_sub(bytes, std::memory_order_relaxed); }
    [[noreturn]] void refuse(std::int64_t bytes) const;

private:
    std::int64_t m_capBytes;
    std::atomic<std::int64_t> m_heldBytes;
};

/// The buffers of one lane on one device. An accelerator runs its work in order, so a buffer can be handed out again
/// while earlier work on it is still queued.
class Allocator {
public:
    enum class Reuse : std::uint8_t {
        /// Every buffer comes from the device and goes straight back.
        Never,
        /// Released buffers wait in free lists, so a plan's steady state allocates nothing.
        Pooled,
        /// The same, but a free buffer never goes back early, as a captured graph still uses it.
        Captured,
    };

    Allocator(Device& device, MemoryBudget& budget, Reuse reuse) : m_device(device), m_budget(budget), m_reuse(reuse) {}
    ~Allocator() { emptyPool(); }
    Allocator(const Allocator&) = delete;
    Allocator& operator=(const Allocator&) = delete;

    /// With one reference. Throws Unavailable past the cap, or if the device has no memory left.
    /// A pooled buffer has room for at least `room` bytes.
    Buffer* acquire(std::int64_t bytes, std::int64_t room = 0);
    void release(Buffer* buffer);

    /// Other threads may read this.
    std::int64_t liveBytes() const { return m_liveBytes.load(std::memory_order_relaxed); }

private:
    static constexpr std::size_t kSizeClasses = 512;

    void* tryAllocate(std::int64_t capacity);
    Buffer* obtain(std::int64_t capacity);
    void surrender(Buffer* buffer);
    void emptyPool();
    void addLive(std::int64_t bytes) { m_liveBytes.store(liveBytes() + bytes, std::memory_order_relaxed); }

    Device& m_device;
    MemoryBudget& m_budget;
    Reuse m_reuse;
    std::atomic<std::int64_t> m_liveBytes = 0;
    std::array<Buffer*, kSizeClasses> m_pool{};
    std::deque<Buffer> m_headers;
    Buffer* m_spareHeaders = nullptr;
};

/// A counted reference to a buffer.
class BufferRef {
public:
    BufferRef() = default;
    /// Takes over the reference that Allocator::acquire made.
    explicit BufferRef(Buffer* buffer) : m_buffer(buffer) {}
    BufferRef(const BufferRef& other) : m_buffer(other.m_buffer) {
        if (m_buffer != nullptr) {
            ++m_buffer->references;
        }
    }
    BufferRef(BufferRef&& other) noexcept : m_buffer(std::exchange(other.m_buffer, nullptr)) {}
    BufferRef& operator=(BufferRef other) noexcept {
        swap(other);
        return *this;
    }
    ~BufferRef() { reset(); }

    void swap(BufferRef& other) noexcept { std::swap(m_buffer, other.m_buffer); }
    void reset() {
        Buffer* buffer = std::exchange(m_buffer, nullptr);
        if (buffer != nullptr && --buffer->references == 0) {
            buffer->home->release(buffer);
        }
    }

    explicit operator bool() const { return m_buffer != nullptr; }
    bool isOnlyOwner() const { return m_buffer != nullptr && m_buffer->references == 1; }
    const Buffer* operator->() const { return m_buffer; }

private:
    Buffer* m_buffer = nullptr;
};

} // namespace opscope
