#include "engine/devices/cuda/second_stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <unordered_map>

namespace opscope::cuda {
namespace {

/// Small enough that the host fills one piece while the device drains the other.
constexpr std::size_t kMostPieceBytes = std::size_t{4} << 20;
/// Without the second flag, a waiting producer would spin on a core that the pipeline needs.
constexpr unsigned kEventFlags = CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC;

class SecondStream final : public StagingQueue {
public:
    explicit SecondStream(std::shared_ptr<Queue> queue) : m_queue(std::move(queue)), m_stream(m_queue->makeStream()) {}
    SecondStream(const SecondStream&) = delete;
    SecondStream& operator=(const SecondStream&) = delete;

    /// An upload that failed half way may still read the pinned memory.
    ~SecondStream() override {
        if (m_queue->tryEnter()) {
            m_queue->driver().cuStreamSynchronize(m_stream.get());
        }
    }

    void markLastRead(std::size_t slot) override {
        m_queue->requireNoCapture("a prefetch");
        const std::scoped_lock lock(m_marksMutex);
        if (!m_marks.contains(slot)) {
            m_marks.emplace(slot, m_queue->makeEvent(kEventFlags));
        }
        record(m_marks.at(slot).get(), m_queue->stream());
    }

    void waitUntilRead(std::size_t slot) override {
        std::unique_lock lock(m_marksMutex);
        const auto found = m_marks.find(slot);
        CUevent mark = found != m_marks.end() ? found->second.get() : nullptr;
        lock.unlock();
        wait(mark);
    }

    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        CUevent last = nullptr;
        for (std::size_t done = 0; done < bytes; done += kMostPieceBytes) {
            Piece& piece = m_pieces.at(done / kMostPieceBytes % m_pieces.size());
            if (done >= kMostPieceBytes * m_pieces.size()) {
                wait(piece.sent.get());
            }
            send(label, piece, deviceAddress(to) + done,
                 {static_cast<const std::byte*>(from) + done, std::min(kMostPieceBytes, bytes - done)});
            last = piece.sent.get();
        }
        wait(last);
    }

private:
    struct Piece {
        Owned<void*> memory{nullptr, nullptr};
        std::size_t bytes = 0;
        Owned<CUevent> sent{nullptr, nullptr};
    };

    void record(CUevent event, CUstream stream) const {
        const Driver& driver = m_queue->enter();
        driver.check(driver.cuEventRecord(event, stream), "cuEventRecord");
    }

    void wait(CUevent event) const {
        if (event != nullptr) {
            const Driver& driver = m_queue->enter();
            driver.check(driver.cuEventSynchronize(event), "cuEventSynchronize");
        }
    }

    Piece pin(std::size_t bytes) const {
        Owned<CUevent> sent = m_queue->makeEvent(kEventFlags);
        const Driver& driver = m_queue->driver();
        void* memory = nullptr;
        driver.check(driver.cuMemHostAlloc(&memory, bytes, 0), "cuMemHostAlloc");
        return {{memory, driver.cuMemFreeHost}, bytes, std::move(sent)};
    }

    void send(const WorkLabel& label, Piece& piece, CUdeviceptr to, std::span<const std::byte> data) const {
        if (piece.bytes < data.size()) {
            piece = pin(std::bit_ceil(data.size()));
        }
        std::memcpy(piece.memory.get(), data.data(), data.size());
        const Driver& driver = m_queue->driver();
        m_queue->submitTo(m_stream.get(), label, WorkKind::Queued, [&](CUstream stream) {
            driver.check(driver.cuMemcpyHtoDAsync(to, piece.memory.get(), data.size(), stream), "cuMemcpyHtoDAsync");
        });
        record(piece.sent.get(), m_stream.get());
    }

    std::shared_ptr<Queue> m_queue;
    Owned<CUstream> m_stream;
    std::array<Piece, 2> m_pieces;
    std::mutex m_marksMutex;
    std::unordered_map<std::size_t, Owned<CUevent>> m_marks;
};

} // namespace

std::unique_ptr<StagingQueue> openSecondStream(std::shared_ptr<Queue> queue) {
    return std::make_unique<SecondStream>(std::move(queue));
}

} // namespace opscope::cuda
