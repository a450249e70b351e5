#pragma once

#include "engine/devices/opencl/opencl_device.h"

#include <mutex>
#include <unordered_map>

namespace opscope::opencl {

struct BufferOffset {
    cl_mem buffer = nullptr;
    cl_long bytes = 0;
};

/// OpenCL 1.2 has buffers but no addresses, so this makes addresses up: a buffer's number in the high bits and an
/// offset in the low ones, in a range where the host has no memory. Released buffers are used again, which is safe at
/// once because the queue runs in order. Any thread may call it.
class Memory {
public:
    Memory(const Api& api, cl_context context, const DeviceFacts& facts);

    /// Null if there is no room.
    void* allocate(std::size_t bytes);
    void release(void* address);
    /// Gives the released buffers back to the driver.
    void trim();

    /// Null stands for no buffer. Throws RunError unless the `bytes` at the address lie in one live buffer.
    BufferOffset locate(const void* address, std::size_t bytes = 0) const;
    /// True once for a live buffer that had an earlier owner, whose queued work may still use it. A second queue has
    /// to wait for that work.
    bool takeIsInherited(const void* address);

private:
    struct Slot {
        Owned<cl_mem> buffer{nullptr, nullptr};
        std::size_t bytes = 0;
        bool isLive = false;
        bool isInherited = false;
    };

    void dropSpares();
    Owned<cl_mem> tryCreate(std::size_t capacity) const;
    std::optional<std::size_t> takeSpare(std::size_t capacity);
    std::optional<std::size_t> takeNew(std::size_t capacity);

    const Api& m_api;
    cl_context m_context;
    const DeviceFacts& m_facts;
    mutable std::mutex m_mutex;
    std::vector<Slot> m_slots;
    std::vector<std::size_t> m_emptySlots;
    /// The slots of released buffers, by capacity.
    std::unordered_map<std::size_t, std::vector<std::size_t>> m_spareSlots;
    std::size_t m_spareBytes = 0;
    std::size_t m_heldBytes = 0;
};

} // namespace opscope::opencl
