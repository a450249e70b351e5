#include "engine/devices/opencl/opencl_staging.h"

#include "engine/platform/cycle_clock.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace opscope::opencl {
namespace {

/// Small enough that the host fills one piece while the device drains the other.
constexpr std::size_t kMostPieceBytes = std::size_t{4} << 20U;

/// OpenCL has no call to pin memory. Drivers pin a buffer that they allocate on the host, which is then mapped.
class PinnedMemory {
public:
    PinnedMemory(const Api& api, cl_context context, cl_command_queue queue, std::size_t bytes)
        : m_api(api), m_queue(queue), m_bytes(bytes),
          m_buffer(create("clCreateBuffer", api.clReleaseMemObject, api.clCreateBuffer, context,
                          CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr)) {
        cl_int code = CL_SUCCESS;
        m_data =
            api.clEnqueueMapBuffer(queue, m_buffer.get(), CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &code);
        check("clEnqueueMapBuffer", code);
    }
    ~PinnedMemory() {
        m_api.clEnqueueUnmapMemObject(m_queue, m_buffer.get(), m_data, 0, nullptr, nullptr);
        m_api.clFinish(m_queue);
    }
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;

    void* data() const { return m_data; }
    std::size_t bytes() const { return m_bytes; }

private:
    const Api& m_api;
    cl_command_queue m_queue;
    std::size_t m_bytes;
    Owned<cl_mem> m_buffer;
    void* m_data = nullptr;
};

class SecondQueue final : public StagingQueue {
public:
    SecondQueue(const Api& api, cl_context context, Owned<cl_command_queue> uploads, StagingOwner& owner)
        : m_api(api), m_context(context), m_uploads(std::move(uploads)), m_owner(owner) {}

    void markLastRead(std::size_t slot) override {
        Owned<cl_event> mark = m_owner.translated([&] { return markMainQueue(); });
        const std::scoped_lock lock(m_marksMutex);
        m_marks.insert_or_assign(slot, std::move(mark));
    }

    void waitUntilRead(std::size_t slot) override {
        std::unique_lock lock(m_marksMutex);
        const auto mark = m_marks.extract(slot);
        lock.unlock();
        if (mark) {
            m_owner.translated([&] { wait(std::move(mark.mapped())); });
        }
    }

    void upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) override {
        const BufferOffset target = m_owner.memory().locate(to, bytes);
        m_owner.translated([&] {
            if (m_owner.memory().takeIsInherited(to)) {
                wait(markMainQueue());
            }
            for (std::size_t done = 0; done < bytes; done += kMostPieceBytes) {
                send(label, m_pieces.at(done / kMostPieceBytes % m_pieces.size()),
                     {target.buffer, target.bytes + static_cast<cl_long>(done)},
                     {static_cast<const std::byte*>(from) + done, std::min(kMostPieceBytes, bytes - done)});
            }
            for (Piece& piece : m_pieces) {
                wait(std::move(piece.sent));
            }
        });
    }

private:
    struct Piece {
        std::optional<PinnedMemory> memory;
        Owned<cl_event> sent{nullptr, nullptr};
    };

    /// Completes once all that has been queued there has.
    Owned<cl_event> markMainQueue() const {
        cl_event event = nullptr;
        check("clEnqueueMarkerWithWaitList", m_api.clEnqueueMarkerWithWaitList(m_owner.queue(), 0, nullptr, &event));
        Owned<cl_event> mark(event, m_api.clReleaseEvent);
        check("clFlush", m_api.clFlush(m_owner.queue()));
        return mark;
    }

    void wait(Owned<cl_event> owned) const {
        if (cl_event event = owned.get()) {
            check("clWaitForEvents", m_api.clWaitForEvents(1, &event));
        }
    }

    void send(const WorkLabel& label, Piece& piece, BufferOffset target, std::span<const std::byte> data) {
        wait(std::move(piece.sent));
        if (!piece.memory || piece.memory->bytes() < data.size()) {
            piece.memory.emplace(m_api, m_context, m_uploads.get(), std::bit_ceil(data.size()));
        }
        std::memcpy(piece.memory->data(), data.data(), data.size());
        const std::int64_t beforeNs = steadyNanoseconds();
        cl_event event = nullptr;
        check("clEnqueueWriteBuffer",
              m_api.clEnqueueWriteBuffer(m_uploads.get(), target.buffer, CL_FALSE, target.bytes, data.size(),
                                         piece.memory->data(), 0, nullptr, &event));
        piece.sent = {event, m_api.clReleaseEvent};
        if (EventTrace* trace = m_owner.trace()) {
            trace->add(label.tag, beforeNs, event);
        }
        check("clFlush", m_api.clFlush(m_uploads.get()));
    }

    const Api& m_api;
    cl_context m_context;
    Owned<cl_command_queue> m_uploads;
    StagingOwner& m_owner;
    std::array<Piece, 2> m_pieces;
    std::mutex m_marksMutex;
    std::unordered_map<std::size_t, Owned<cl_event>> m_marks;
};

} // namespace

std::unique_ptr<StagingQueue> makeStagingQueue(const Api& api, cl_context context, Owned<cl_command_queue> uploads,
                                               StagingOwner& owner) {
    return std::make_unique<SecondQueue>(api, context, std::move(uploads), owner);
}

} // namespace opscope::opencl
