#include "engine/execute/borrowings.h"
#include "engine/sweeps/executors.h"
#include "engine/sweeps/sweep_resources.h"
#include "engine/sweeps/thread_team.h"

namespace opscope {
namespace {

/// One copy of the body, for one thread.
class SweepBody {
public:
    SweepBody(Planner& planner, SweepWork& work)
        : m_work(&work), m_block(planner.block(work.node.bodies[0], {.placesOutputs = !work.isOnDisk()})) {
        for (std::size_t index = 0; index < m_block.outputs.size() && !work.isOnDisk(); ++index) {
            Stacker& stacker = work.results[index].stacker();
            (m_block.isPlaced[index] ? m_placed : m_copied).push_back({&stacker, m_block.outputs[index]});
            if (!m_block.isPlaced[index]) {
                stacker.planCopies(planner);
            }
        }
    }

    void begin() const { m_work->grid.shape(m_block.args); }

    void run(Lane& lane, Task task) {
        const bool isOnDisk = m_work->isOnDisk();
        m_work->grid.forEach(task, m_block.args, [&](std::int64_t row) {
            lane.throwIfStopped();
            for (const Output& output : m_placed) {
                output.stacker->place(*output.slice, row);
            }
            m_block.steps.run(lane);
            for (const Output& output : m_copied) {
                output.stacker->put(lane, *output.slice, row);
            }
            if (isOnDisk) [[unlikely]] {
                store(lane, row);
            }
            if (!m_block.leftovers.empty()) {
                releaseAll(lane, m_block.leftovers);
            }
        });
    }

private:
    struct Output {
        Stacker* stacker;
        Tensor* slice;
    };

    void store(const Lane& lane, std::int64_t row) {
        const Tracer::Span span(lane.tracer(), m_work->storeSite);
        storeResults(m_work->folder, m_block.outputs, row, m_buffer);
    }

    SweepWork* m_work;
    PlannedBlock m_block;
    std::vector<Output> m_placed;
    std::vector<Output> m_copied;
    WireWriter m_buffer;
};

class SerialExecutor final : public SweepExecutor {
public:
    SerialExecutor(Planner& planner, SweepWork& work) : m_grid(work.grid), m_body(planner, work) {}

    void run(Lane& lane) override {
        m_body.begin();
        m_body.run(lane, {0, m_grid.count()});
    }

private:
    const Grid& m_grid;
    SweepBody m_body;
};

class ThreadExecutor final : public SweepExecutor {
public:
    ThreadExecutor(Planner& planner, SweepWork& work, std::size_t workers)
        : m_grid(work.grid), m_team(planner.runtime().sweeps().threads()),
          m_waitSite(overheadSite(planner, work.node, "wait for workers", SpanKind::QueueWait)) {
        m_team.growTo(workers);
        for (std::size_t index = 0; index < workers; ++index) {
            Planner own = planner.forWorker();
            Worker& worker =
                m_workers.emplace_back(Worker{SweepBody(own, work), &planner.runtime().sweeps().workerLane(index)});
            worker.captures.add(planner, own, work.node.captures);
        }
    }

    void run(Lane& caller) override {
        caller.runtime().noteConcurrency();
        Shared shared;
        const std::stop_callback passOnStop(caller.stopToken(), [&] { shared.stop.request_stop(); });
        {
            const Tracer::Span span(caller.tracer(), m_waitSite);
            const auto members = static_cast<std::size_t>(std::min(std::ssize(m_workers), m_grid.taskCount()));
            m_team.run(members, [&](std::size_t member) { serve(m_workers[member], shared); });
        }
        if (shared.error) {
            std::rethrow_exception(shared.error);
        }
        caller.throwIfStopped();
        if (Tracer* tracer = caller.tracer()) {
            Tracer::Running& running = tracer->running();
            running.workerSpans += shared.spans;
            running.peakBytes = std::max(running.peakBytes, caller.liveBytes() + shared.addedBytes);
        }
    }

private:
    struct Worker {
        SweepBody body;
        Lane* lane = nullptr;
        Borrowings captures;
    };

    struct Shared {
        std::atomic<std::int64_t> nextTask = 0;
        std::stop_source stop;
        /// Set only by the thread that asks the others to stop.
        std::exception_ptr error;
        std::atomic<std::int64_t> spans = 0;
        std::atomic<std::int64_t> addedBytes = 0;
    };

    void serve(Worker& worker, Shared& shared) const {
        Lane& lane = *worker.lane;
        worker.captures.refresh();
        Tracer* tracer = lane.tracer();
        const std::int64_t liveBytes = lane.liveBytes();
        if (tracer != nullptr) {
            tracer->running().peakBytes = liveBytes;
            shared.spans -= tracer->spanCount();
        }
        lane.setStopToken(shared.stop.get_token());
        try {
            worker.body.begin();
            for (std::int64_t task = shared.nextTask++; task < m_grid.taskCount(); task = shared.nextTask++) {
                worker.body.run(lane, m_grid.task(task));
            }
        } catch (...) {
            if (shared.stop.request_stop()) {
                shared.error = std::current_exception();
            }
        }
        if (tracer != nullptr) {
            shared.addedBytes += tracer->running().peakBytes - liveBytes;
            shared.spans += tracer->spanCount();
        }
    }

    const Grid& m_grid;
    ThreadTeam& m_team;
    SiteId m_waitSite;
    std::vector<Worker> m_workers;
};

} // namespace

std::unique_ptr<SweepExecutor> makeSerialExecutor(Planner& planner, SweepWork& work) {
    return std::make_unique<SerialExecutor>(planner, work);
}

std::unique_ptr<SweepExecutor> makeThreadExecutor(Planner& planner, SweepWork& work, std::size_t workers) {
    return std::make_unique<ThreadExecutor>(planner, work, workers);
}

} // namespace opscope
