#include "engine/streams/threaded_stage.h"

#include <system_error>

namespace opscope {

Parcel& ParcelPool::take() {
    if (m_free.empty()) {
        return m_parcels.emplace_back(Parcel{.number = m_parcels.size()});
    }
    Parcel& parcel = *m_free.back();
    m_free.pop_back();
    return parcel;
}

void ParcelPool::clear() {
    m_free.clear();
    m_parcels.clear();
}

ThreadedStage::ThreadedStage(const StageContext& context, std::int64_t queueCapacity)
    : Stage(context), m_inputLane(addLane(context.planner.runtime())),
      m_waitSite(context.planner.timed(context.planner.sites().part(site(), "wait", SpanKind::QueueWait),
                                       SpanKind::QueueWait)) {
    context.planner.sites()[m_waitSite].placement = {};
    context.planner.runtime().stages()[id()].queueCapacity = queueCapacity;
    setThreaded();
    setParts(context.newParts());

    Planner own = context.planner.forWorker();
    m_input = planInput(context.with(own));
    for (const Node* stage : context.chain.first(context.chain.size() - 1)) {
        m_borrowings.add(context.planner, own,
                         std::span(stage->inputs).subspan(stage->detailAs<StageDetail>().inputParts));
        m_borrowings.add(context.planner, own, stage->captures);
    }
}

Lane& ThreadedStage::addLane(Runtime& runtime) {
    return *m_lanes.emplace_back(&runtime.ownLane());
}

void ThreadedStage::start(Lane& lane, Pass pass) {
    m_pass = pass;
    m_failure = nullptr;
    m_borrowings.refresh();
    m_stop = {};
    for (Lane* own : m_lanes) {
        own->setStopToken(m_stop.get_token());
    }
    lane.runtime().noteConcurrency();
    begin(lane);
}

void ThreadedStage::close(Lane& lane) {
    // False where no pass is open.
    if (!m_stop.request_stop()) {
        return;
    }
    m_threads.clear();
    dropElements(lane);
    m_input->close(m_inputLane);
    m_isInputOpen = false;
}

void ThreadedStage::spawn(std::function<void()> work) {
    const auto guarded = [this, work = std::move(work)] {
        try {
            work();
        } catch (const Cancelled&) {
            return;
        } catch (...) {
            const Lock held = lock();
            m_failure = std::current_exception();
            wakeConsumer();
        }
    };
    try {
        m_threads.emplace_back(guarded);
    } catch (const std::system_error& error) {
        throw Unavailable(m_inputLane.runtime().sites()[site()].node,
                          std::string("cannot start another thread: ") + error.what());
    }
}

bool ThreadedStage::pullInput() {
    if (!std::exchange(m_isInputOpen, true)) {
        m_input->open(m_inputLane, m_pass);
    }
    return m_input->next(m_inputLane);
}

void ThreadedStage::awaitElement(Lane& lane, Lock& lock, const std::function<bool()>& isReady) {
    if (isReady()) {
        return;
    }
    const StageTracer::Span stageSpan(lane.stageTracer(), id(), Activity::AwaitsQueue);
    const Tracer::Span span(lane.tracer(), m_waitSite);
    if (!m_hasElement.wait(lock, lane.stopToken(), [&] { return m_failure || isReady(); })) {
        throw Cancelled();
    }
    if (m_failure) {
        std::rethrow_exception(m_failure);
    }
}

void ThreadedStage::awaitWork(Lock& lock, const std::function<bool()>& isReady) {
    if (stopToken().stop_requested() || !m_hasWork.wait(lock, stopToken(), isReady)) {
        throw Cancelled();
    }
}

void ThreadedStage::awaitRoom(Lane& lane, Lock& lock, const std::function<bool()>& isReady) {
    if (!isReady()) {
        const StageTracer::Span span(lane.stageTracer(), id(), Activity::Blocked);
        awaitWork(lock, isReady);
    }
}

void ThreadedStage::noteFill(const Lane& lane, std::int64_t waiting) const {
    if (StageTracer* tracer = lane.stageTracer()) {
        tracer->total(id()).fillSum += waiting;
        ++tracer->total(id()).fillSamples;
    }
}

void ThreadedStage::countMade(const Lane& lane, const Parcel& parcel) const {
    if (lane.stageTracer() != nullptr && !parcel.isLast()) {
        ++lane.stageTracer()->total(id()).made;
    }
}

bool ThreadedStage::deliver(const Parcel& parcel) const {
    if (parcel.error) {
        std::rethrow_exception(parcel.error);
    }
    if (!parcel.isEnd) {
        parcel.element.lend(parts());
    }
    return !parcel.isEnd;
}

} // namespace opscope
