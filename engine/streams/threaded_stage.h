#pragma once

#include "engine/execute/borrowings.h"
#include "engine/streams/element.h"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace opscope {

/// What a thread hands to a stage's consumer: an element, the end of a stream, or the error that took an element's
/// place. An error is thrown only when the consumer gets to it.
struct Parcel {
    Element element;
    bool isEnd = false;
    std::exception_ptr error;
    /// Counts the parcels of one pool.
    std::size_t number = 0;

    bool isLast() const { return isEnd || error; }

    /// `make` fills the element, or gives false at the end.
    template <class Make>
    void fill(const Make& make) {
        error = nullptr;
        isEnd = false;
        try {
            isEnd = !make();
        } catch (const Cancelled&) {
            throw;
        } catch (...) {
            error = std::current_exception();
        }
    }
};

/// The parcels of one lane, whose buffers are used again.
class ParcelPool {
public:
    Parcel& take();
    void giveBack(Parcel& parcel) { m_free.push_back(&parcel); }
    std::size_t inUse() const { return m_parcels.size() - m_free.size(); }
    void clear();

private:
    std::deque<Parcel> m_parcels;
    std::vector<Parcel*> m_free;
};

/// A stage that has threads while a pass is open. The stages before it have a lane of their own, which its threads
/// use one at a time.
class ThreadedStage : public Stage {
public:
    ThreadedStage(const StageContext& context, std::int64_t queueCapacity);

    void close(Lane& lane) final;

protected:
    using Lock = std::unique_lock<std::mutex>;
    using Activity = StageTracer::Activity;

    /// Starts the threads.
    virtual void begin(Lane& lane) = 0;
    /// They have ended.
    virtual void dropElements(Lane& lane) = 0;

    /// A lane that is stopped with the pass.
    Lane& addLane(Runtime& runtime);
    void spawn(std::function<void()> work);

    /// Opens the input on the first call of a pass.
    bool pullInput();
    Stage& input() const { return *m_input; }
    Lane& inputLane() const { return m_inputLane; }
    Pass pass() const { return m_pass; }
    const std::stop_token& stopToken() const { return m_inputLane.stopToken(); }

    /// Guards all that the threads and the consumer share.
    Lock lock() { return Lock(m_mutex); }
    /// Both throw Cancelled.
    void awaitElement(Lane& lane, Lock& lock, const std::function<bool()>& isReady);
    void awaitWork(Lock& lock, const std::function<bool()>& isReady);
    /// The same for a thread that only lacks room.
    void awaitRoom(Lane& lane, Lock& lock, const std::function<bool()>& isReady);
    void wakeConsumer() { m_hasElement.notify_one(); }
    void wakeThreads() { m_hasWork.notify_all(); }

    void noteFill(const Lane& lane, std::int64_t waiting) const;
    void countMade(const Lane& lane, const Parcel& parcel) const;
    /// Makes the parcel the stage's element. False at the end, and throws the parcel's error.
    bool deliver(const Parcel& parcel) const;

private:
    void start(Lane& lane, Pass pass) final;

    std::vector<Lane*> m_lanes;
    Lane& m_inputLane;
    Borrowings m_borrowings;
    std::unique_ptr<Stage> m_input;
    SiteId m_waitSite;
    Pass m_pass;
    bool m_isInputOpen = false;

    std::mutex m_mutex;
    std::condition_variable_any m_hasElement;
    std::condition_variable_any m_hasWork;
    /// Of a thread outside any element, such as a lack of memory.
    std::exception_ptr m_failure;
    std::stop_source m_stop{std::nostopstate};
    std::vector<std::jthread> m_threads;
};

} // namespace opscope
