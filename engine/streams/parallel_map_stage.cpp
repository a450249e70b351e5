#include "engine/execute/borrowings.h"
#include "engine/platform/cycle_clock.h"
#include "engine/streams/parallel_tuner.h"
#include "engine/streams/threaded_stage.h"

#include <algorithm>

namespace opscope {
namespace {

/// One that it makes, and one that waits or that the consumer reads.
constexpr std::size_t kParcelsPerWorker = 2;

/// The workers take turns to pull an element from the input, and each then runs its own copy of the body.
class ParallelMapStage final : public ThreadedStage {
public:
    ParallelMapStage(const StageContext& context, int threads)
        : ThreadedStage(context, threads * static_cast<std::int64_t>(kParcelsPerWorker)),
          m_isOrdered(context.detail().isOrdered), m_isTuned(context.detail().parallel == kTunedParallel),
          m_inputKeeper(inputKeeper(context, input())), m_tuner(threads) {
        const Node& node = context.node();
        for (int index = 0; index < threads; ++index) {
            Planner own = context.planner.forWorker();
            PlannedBlock body = own.block(node.bodies[0]);
            ElementKeeper keeper(context, body.outputs, node.outputs);
            m_workers.push_back({index, addLane(own.runtime()), std::move(body), std::move(keeper)});
            m_captures.add(context.planner, own, node.captures);
        }
    }

private:
    struct Worker {
        int index;
        Lane& lane;
        PlannedBlock body;
        ElementKeeper keeper;
        /// Belongs to the input's lane.
        Element argument;
        ParcelPool pool;
    };

    /// An element on its way, in the order of the input.
    struct Ticket {
        Worker* worker = nullptr;
        Parcel* parcel = nullptr;
        bool isDone = false;
        /// The input ended or failed here, which counts only after all before it.
        bool isOfInput = false;
    };

    void begin(Lane& /*lane*/) override {
        m_captures.refresh();
        m_hasInputEnded = false;
        m_started = 0;
        m_activeWorkers = m_isTuned ? m_tuner.threads() : static_cast<int>(m_workers.size());
        startWorkers();
    }

    void startWorkers() {
        for (; m_started < m_activeWorkers; ++m_started) {
            spawn([this, &worker = m_workers[static_cast<std::size_t>(m_started)]] { work(worker); });
        }
    }

    void work(Worker& worker) {
        for (;;) {
            Lock held = lock();
            awaitWork(held, [&] { return worker.index < m_activeWorkers; });
            const StageTracer::Span span(worker.lane.stageTracer(), id(), Activity::Stage);
            awaitRoom(worker.lane, held, [&] { return worker.pool.inUse() < kParcelsPerWorker; });
            Parcel& parcel = worker.pool.take();
            held.unlock();
            if (!pull(worker, parcel)) {
                return;
            }
            const std::int64_t startTicks = readTicks();
            parcel.fill([&] { return runBody(worker, parcel.element); });
            const double bodyNs = ticksToNs(readTicks() - startTicks);
            countMade(worker.lane, parcel);
            held.lock();
            m_tuner.noteBody(bodyNs);
            std::ranges::find(m_tickets, &parcel, &Ticket::parcel)->isDone = true;
            wakeConsumer();
        }
    }

    /// False if there is no element.
    bool pull(Worker& worker, Parcel& parcel) {
        const StageTracer::Span span(worker.lane.stageTracer(), id(), Activity::Starved);
        const std::scoped_lock turn(m_inputTurn);
        // A worker that was stopped in mid-pull has left the input unfit for another.
        inputLane().throwIfStopped();
        if (m_hasInputEnded) {
            return false;
        }
        const std::int64_t startTicks = readTicks();
        parcel.fill([&] {
            const bool hasElement = pullInput();
            if (hasElement) {
                m_inputKeeper.keep(inputLane(), worker.argument);
            }
            return hasElement;
        });
        m_hasInputEnded = parcel.isLast();
        const Lock held = lock();
        m_tuner.noteInput(ticksToNs(readTicks() - startTicks));
        m_tickets.push_back({&worker, &parcel, m_hasInputEnded, m_hasInputEnded});
        if (m_hasInputEnded) {
            wakeConsumer();
        }
        return !m_hasInputEnded;
    }

    static bool runBody(Worker& worker, Element& result) {
        worker.argument.lend(worker.body.args);
        worker.body.steps.run(worker.lane);
        worker.keeper.keep(worker.lane, result);
        releaseAll(worker.lane, worker.body.leftovers);
        return true;
    }

    std::deque<Ticket>::iterator findReady() {
        if (!m_tickets.empty() && m_tickets.front().isDone) {
            return m_tickets.begin();
        }
        return m_isOrdered ? m_tickets.end() : std::ranges::find_if(m_tickets, isWaiting);
    }

    static bool isWaiting(const Ticket& ticket) { return ticket.isDone && !ticket.isOfInput; }

    bool produce(Lane& lane) override {
        Lock held = lock();
        if (m_current.parcel != nullptr) {
            m_current.worker->pool.giveBack(*std::exchange(m_current.parcel, nullptr));
            if (m_isTuned) {
                m_tuner.noteConsumer(ticksToNs(readTicks() - m_deliveredTicks));
                m_activeWorkers = m_tuner.threads();
                startWorkers();
            }
            wakeThreads();
        }
        if (lane.stageTracer() != nullptr) {
            noteFill(lane, std::ranges::count_if(m_tickets, isWaiting));
        }
        awaitElement(lane, held, [this] { return findReady() != m_tickets.end(); });
        const auto ready = findReady();
        m_current = *ready;
        m_tickets.erase(ready);
        m_deliveredTicks = m_isTuned ? readTicks() : 0;
        return deliver(*m_current.parcel);
    }

    void dropElements(Lane& /*lane*/) override {
        m_current = {};
        m_tickets.clear();
        for (Worker& worker : m_workers) {
            worker.argument = {};
            worker.pool.clear();
        }
    }

    bool m_isOrdered;
    bool m_isTuned;
    Borrowings m_captures;
    std::deque<Worker> m_workers;

    /// Guards the input, its lane and the next two.
    std::mutex m_inputTurn;
    ElementKeeper m_inputKeeper;
    bool m_hasInputEnded = false;

    std::deque<Ticket> m_tickets;
    Ticket m_current;
    ParallelTuner m_tuner;
    int m_activeWorkers = 0;
    int m_started = 0;
    std::int64_t m_deliveredTicks = 0;
};

} // namespace

std::unique_ptr<Stage> planParallelMap(const StageContext& context, int threads) {
    return std::make_unique<ParallelMapStage>(context, threads);
}

} // namespace opscope
