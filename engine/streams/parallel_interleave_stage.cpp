#include "engine/streams/interleave_slots.h"
#include "engine/streams/threaded_stage.h"

#include <algorithm>

namespace opscope {
namespace {

/// Two blocks, so that the next is ready when the stream's turn comes round.
std::int64_t readAheadOf(const StageDetail& detail) {
    constexpr std::int64_t kLargestBufferedBlock = 512;
    return 2 * std::min(detail.block, kLargestBufferedBlock);
}

/// Each open stream has a lane and a queue. The threads take up whichever stream has room, and pull the input's next
/// element for a slot whose stream has ended. Slots get their elements in the order in which the consumer finds them
/// empty, which is the order of the serial interleave.
class ParallelInterleaveStage final : public ThreadedStage {
public:
    ParallelInterleaveStage(const StageContext& context, int threads)
        : ThreadedStage(context, context.detail().cycle * readAheadOf(context.detail())),
          m_isOrdered(context.detail().isOrdered), m_readAhead(readAheadOf(context.detail())),
          m_inputKeeper(inputKeeper(context, input())), m_turn(context.detail()) {
        Runtime& runtime = context.planner.runtime();
        StageContext inner = context;
        inner.mostThreads = runtime.stages()[id()].mostThreads = threads;
        for (std::int64_t index = 0; index < context.detail().cycle; ++index) {
            InterleavedStream stream(inner, context.planner.forWorker());
            ElementKeeper keeper(context, stream.stream().parts(), context.node().outputs);
            m_slots.push_back({addLane(runtime), std::move(stream), std::move(keeper)});
        }
        for (int thread = 0; thread < threads; ++thread) {
            m_waitingLanes.push_back(&addLane(runtime));
        }
    }

private:
    enum class SlotState : std::uint8_t { AwaitsInput, Unopened, Open, Ended, Gone };

    struct Slot {
        Lane& lane;
        InterleavedStream inner;
        ElementKeeper keeper;
        SlotState state = SlotState::AwaitsInput;
        /// A thread is using its lane.
        bool isBusy = false;
        Pass pass;
        ParcelPool pool;
        std::deque<Parcel*> ready;
    };

    void begin(Lane& /*lane*/) override {
        m_turn.giveTo(0);
        m_opened = m_waitingElements = 0;
        m_liveSlots = m_slots.size();
        m_hasInputEnded = m_isPulling = false;
        for (Slot& slot : m_slots) {
            slot.inner.refreshCaptures();
            slot.state = SlotState::AwaitsInput;
            slot.isBusy = false;
            m_emptySlots.push_back(&slot);
        }
        for (Lane* waiting : m_waitingLanes) {
            spawn([this, waiting] { work(*waiting); });
        }
    }

    void work(Lane& waiting) {
        Lock held = lock();
        while (!stopToken().stop_requested()) {
            Slot* slot = nullptr;
            const auto hasWork = [&] {
                slot = findWork();
                return canPull() || slot != nullptr;
            };
            if (!hasWork()) {
                const bool lacksRoom = std::ranges::any_of(m_slots, [this](const Slot& each) { return isFull(each); });
                const StageTracer::Span span(waiting.stageTracer(), id(),
                                             lacksRoom ? Activity::Blocked : Activity::Starved);
                awaitWork(held, hasWork);
            }
            if (canPull()) {
                pull(held);
            } else {
                advance(held, *slot);
            }
            wakeConsumer();
        }
    }

    bool isFull(const Slot& slot) const { return std::ssize(slot.ready) >= m_readAhead; }
    bool canPull() const { return !m_isPulling && !m_emptySlots.empty(); }

    /// The stream that the consumer will want soonest.
    Slot* findWork() {
        for (std::size_t steps = 0; steps < m_slots.size(); ++steps) {
            Slot& slot = m_slots[m_turn.slotAfter(steps)];
            const bool hasMore = slot.state == SlotState::Unopened || slot.state == SlotState::Open;
            if (hasMore && !slot.isBusy && !isFull(slot)) {
                return &slot;
            }
        }
        return nullptr;
    }

    void pull(Lock& held) {
        Slot& slot = *m_emptySlots.front();
        m_emptySlots.pop_front();
        m_isPulling = true;
        held.unlock();
        Parcel outcome;
        outcome.fill([&] {
            const StageTracer::Span span(inputLane().stageTracer(), id(), Activity::Stage);
            const bool hasElement = !m_hasInputEnded && pullInput();
            if (hasElement) {
                m_inputKeeper.keep(inputLane(), slot.inner.argument());
            }
            return hasElement;
        });
        m_hasInputEnded = outcome.isLast();
        held.lock();
        m_isPulling = false;
        if (outcome.error) {
            Parcel& parcel = slot.pool.take();
            parcel.error = outcome.error;
            parcel.isEnd = false;
            slot.ready.push_back(&parcel);
            slot.state = SlotState::Ended;
        } else if (outcome.isEnd) {
            slot.state = SlotState::Gone;
            --m_liveSlots;
        } else {
            slot.pass = pass().nested(++m_opened);
            slot.state = SlotState::Unopened;
            wakeThreads();
        }
    }

    void advance(Lock& held, Slot& slot) {
        const bool mustOpen = slot.state == SlotState::Unopened;
        Parcel& parcel = slot.pool.take();
        slot.isBusy = true;
        held.unlock();
        parcel.fill([&] {
            const StageTracer::Span span(slot.lane.stageTracer(), id(), Activity::Stage);
            if (mustOpen) {
                slot.inner.open(slot.lane, slot.pass);
            }
            if (!slot.inner.stream().next(slot.lane)) {
                slot.inner.stream().close(slot.lane);
                return false;
            }
            slot.keeper.keep(slot.lane, parcel.element);
            return true;
        });
        countMade(slot.lane, parcel);
        held.lock();
        slot.isBusy = false;
        slot.state = parcel.isLast() ? SlotState::Ended : SlotState::Open;
        slot.ready.push_back(&parcel);
        m_waitingElements += parcel.isLast() ? 0 : 1;
    }

    /// Moves the turn to the slot that the consumer can take from. False if it has to wait.
    bool findReady() {
        for (std::size_t steps = 0; steps < m_slots.size(); ++steps) {
            const Slot& slot = m_slots[m_turn.slotAfter(steps)];
            if (!slot.ready.empty()) {
                if (steps > 0) {
                    m_turn.giveTo(m_turn.slotAfter(steps));
                }
                return true;
            }
            if (m_isOrdered && slot.state != SlotState::Gone) {
                break;
            }
        }
        return false;
    }

    bool produce(Lane& lane) override {
        Lock held = lock();
        if (m_current != nullptr) {
            m_currentSlot->pool.giveBack(*std::exchange(m_current, nullptr));
        }
        noteFill(lane, m_waitingElements);
        for (;;) {
            awaitElement(lane, held, [this] { return m_liveSlots == 0 || findReady(); });
            if (m_liveSlots == 0) {
                return false;
            }
            Slot& slot = m_slots[m_turn.slot()];
            Parcel& parcel = *slot.ready.front();
            slot.ready.pop_front();
            wakeThreads();
            if (deliver(parcel)) {
                m_currentSlot = &slot;
                m_current = &parcel;
                --m_waitingElements;
                m_turn.countElement();
                return true;
            }
            slot.pool.giveBack(parcel);
            slot.state = SlotState::AwaitsInput;
            m_emptySlots.push_back(&slot);
            m_turn.passOn();
        }
    }

    void dropElements(Lane& /*lane*/) override {
        m_current = nullptr;
        m_emptySlots.clear();
        for (Slot& slot : m_slots) {
            slot.inner.discard(slot.lane);
            slot.ready.clear();
            slot.pool.clear();
        }
    }

    /// One for each thread, on which it records its waits.
    std::vector<Lane*> m_waitingLanes;
    bool m_isOrdered;
    std::int64_t m_readAhead;
    std::deque<Slot> m_slots;

    /// These two belong to the thread that is pulling.
    ElementKeeper m_inputKeeper;
    bool m_hasInputEnded = false;

    bool m_isPulling = false;
    std::deque<Slot*> m_emptySlots;
    std::size_t m_liveSlots = 0;
    std::int64_t m_opened = 0;
    std::int64_t m_waitingElements = 0;
    Turn m_turn;
    Slot* m_currentSlot = nullptr;
    Parcel* m_current = nullptr;
};

} // namespace

std::unique_ptr<Stage> planParallelInterleave(const StageContext& context, int threads) {
    return std::make_unique<ParallelInterleaveStage>(context, threads);
}

} // namespace opscope
