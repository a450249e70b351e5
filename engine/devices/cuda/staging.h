#pragma once

#include "engine/devices/cuda/queue.h"

#include <deque>

namespace opscope::cuda {

/// Copies between the host and the device through pinned memory, since a copy of pageable memory may block.
/// It is handed out from chunks in turn, and no byte is used again before the device has finished with it.
class Staging {
public:
    explicit Staging(Queue& queue) : m_queue(queue) {}

    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes);
    void download(const WorkLabel& label, void* to, const void* from, std::size_t bytes);
    /// Waits for the queue, and completes the downloads.
    void synchronize();

private:
    struct Delivery {
        void* to;
        std::span<const std::byte> from;
    };

    struct Chunk {
        Owned<void*> memory;
        /// Recorded once the chunk is full, behind its last copy.
        Owned<CUevent> finished;
        std::size_t usedBytes = 0;
        std::vector<Delivery> deliveries;
    };

    /// At least one byte, and at most `bytes`, of the newest busy chunk.
    std::span<std::byte> reserve(std::size_t bytes);
    void openChunk();
    bool pinChunk();
    void waitForOldest();
    void retireOldest();
    /// After a failure the destinations may be gone by the next wait.
    void forgetDeliveries();

    Queue& m_queue;
    /// Oldest first.
    std::deque<Chunk> m_busy;
    std::vector<Chunk> m_idle;
};

} // namespace opscope::cuda
