#include "engine/devices/cuda/queue.h"
#include "engine/platform/cycle_clock.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

namespace opscope::cuda {
namespace {

/// More than the driver queues before it blocks, so that reading the oldest seldom has to wait.
constexpr std::size_t kMostUnreadPairs = 4096;

/// Puts an event before and after each piece of work.
class EventTimer final : public WorkTimer {
public:
    EventTimer(const Queue& queue, std::string cuptiProblem)
        : m_queue(queue), m_driver(queue.driver()), m_cuptiProblem(std::move(cuptiProblem)),
          m_origin(queue.makeEvent(CU_EVENT_DEFAULT)) {
        // Events tell only intervals, so one on the idle stream ties them to the host's clock.
        const std::int64_t beforeNs = steadyNanoseconds();
        record(m_origin, queue.stream());
        wait(m_origin);
        m_originNs = beforeNs + (steadyNanoseconds() - beforeNs) / 2;
    }

    void time(std::int32_t tag, WorkKind kind, CUstream stream, const std::function<void()>& queueWork) override {
        if (kind == WorkKind::Captured) {
            queueWork();
            return;
        }
        Pair pair = takePair();
        pair.tag = tag;
        record(pair.start, stream);
        queueWork();
        record(pair.end, stream);
        const std::scoped_lock lock(m_mutex);
        m_unread.push_back(std::move(pair));
        m_sawGraph = m_sawGraph || kind == WorkKind::Graph;
    }

    DeviceTrace finish() override {
        while (!m_unread.empty()) {
            readOldest();
        }
        return {std::move(m_spans), "cuda_events",
                m_sawGraph ? "a graph is one span, because only CUPTI sees inside it, and " + m_cuptiProblem : ""};
    }

private:
    struct Pair {
        Owned<CUevent> start;
        Owned<CUevent> end;
        std::int32_t tag = 0;
    };

    Pair takePair() {
        if (const std::scoped_lock lock(m_mutex); m_unread.size() >= kMostUnreadPairs) {
            return readOldest();
        }
        return {m_queue.makeEvent(CU_EVENT_DEFAULT), m_queue.makeEvent(CU_EVENT_DEFAULT)};
    }

    void record(const Owned<CUevent>& event, CUstream stream) const {
        m_driver.check(m_driver.cuEventRecord(event.get(), stream), "cuEventRecord");
    }

    void wait(const Owned<CUevent>& event) const {
        m_driver.check(m_driver.cuEventSynchronize(event.get()), "cuEventSynchronize");
    }

    std::int64_t elapsedNs(const Owned<CUevent>& from, const Owned<CUevent>& to) const {
        float milliseconds = 0;
        m_driver.check(m_driver.cuEventElapsedTime(&milliseconds, from.get(), to.get()), "cuEventElapsedTime");
        return std::llround(static_cast<double>(milliseconds) * 1e6);
    }

    Pair readOldest() {
        Pair pair = std::move(m_unread.front());
        m_unread.pop_front();
        wait(pair.end);
        // A float grows coarse far from the origin, so the length is read by itself.
        const std::int64_t lengthNs = elapsedNs(pair.start, pair.end);
        const std::int64_t startNs =
            std::min(m_originNs + elapsedNs(m_origin, pair.start), steadyNanoseconds() - lengthNs);
        m_spans.push_back({pair.tag, startNs, startNs + lengthNs});
        return pair;
    }

    const Queue& m_queue;
    const Driver& m_driver;
    std::string m_cuptiProblem;
    Owned<CUevent> m_origin;
    std::int64_t m_originNs = 0;
    /// For the members below.
    std::mutex m_mutex;
    std::deque<Pair> m_unread;
    std::vector<DeviceSpan> m_spans;
    bool m_sawGraph = false;
};

} // namespace

std::unique_ptr<WorkTimer> startEventTimer(const Queue& queue, std::string cuptiProblem) {
    return std::make_unique<EventTimer>(queue, std::move(cuptiProblem));
}

} // namespace opscope::cuda
