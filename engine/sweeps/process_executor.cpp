#include "engine/platform/cycle_clock.h"
#include "engine/sweeps/executors.h"
#include "engine/sweeps/process_pool.h"
#include "engine/sweeps/sweep_resources.h"
#include "engine/workload/workload_file.h"
#include "kernels/host/threads.h"

namespace opscope {
namespace {

using Stretches = std::vector<KernelActivity::Stretch>;

/// The length of the union, and the number of pieces that it is in.
KernelActivity::Busy unite(Stretches stretches) {
    std::ranges::sort(stretches, {}, &KernelActivity::Stretch::start);
    KernelActivity::Busy busy;
    std::int64_t reached = 0;
    for (const auto& [start, end] : stretches) {
        busy.stretches += start >= reached ? 1 : 0;
        busy.ticks += std::max<std::int64_t>(end - std::max(start, reached), 0);
        reached = std::max(reached, end);
    }
    return busy;
}

/// Notes when this process's own kernels run meanwhile, as those of a stream may, so that no time counts twice.
class ForeignKernels {
public:
    explicit ForeignKernels(KernelActivity& activity) : m_activity(activity) { activity.logInto(&m_stretches); }
    ~ForeignKernels() { m_activity.logInto(nullptr); }
    ForeignKernels(const ForeignKernels&) = delete;
    ForeignKernels& operator=(const ForeignKernels&) = delete;

    void add(const Stretches& foreign) {
        m_activity.logInto(nullptr);
        const KernelActivity::Busy own = unite(m_stretches);
        m_stretches.insert(m_stretches.end(), foreign.begin(), foreign.end());
        const KernelActivity::Busy all = unite(std::move(m_stretches));
        m_activity.addForeign({all.ticks - own.ticks, all.stretches - own.stretches});
    }

private:
    KernelActivity& m_activity;
    Stretches m_stretches;
};

class ProcessExecutor final : public SweepExecutor {
public:
    ProcessExecutor(Planner& planner, SweepWork& work, std::size_t workers)
        : m_work(work), m_pool(planner.runtime().sweeps().processes()),
          m_slices(planner.tensors(work.node.bodies[0].args)), m_captures(planner.tensors(work.node.captures)),
          m_tasks(workers), m_waitSite(overheadSite(planner, work.node, "wait for workers", SpanKind::QueueWait)),
          m_transferSite(overheadSite(planner, work.node, "serialize", SpanKind::Io)), m_job(findOrAddJob(planner)) {
        for (std::size_t worker = 0; worker < workers; ++worker) {
            m_lanes.push_back(&planner.runtime().sweeps().workerLane(worker));
        }
    }

    void run(Lane& lane) override {
        lane.runtime().noteConcurrency();
        m_pool.prepare(m_job, m_tasks.size());
        const auto workers = static_cast<std::size_t>(std::min(std::ssize(m_tasks), m_work.grid.taskCount()));
        try {
            if (lane.tracer() == nullptr) {
                runTasks(lane, workers);
                return;
            }
            ForeignKernels foreign(lane.tracer()->activity());
            runTasks(lane, workers);
            const std::int64_t start = readTicks();
            foreign.add(collectTraces(lane, workers));
            lane.tracer()->running().recordingTicks += readTicks() - start;
        } catch (...) {
            m_pool.abandonTasks();
            throw;
        }
    }

private:
    const PooledJob& findOrAddJob(Planner& planner) const {
        const Node& node = m_work.node;
        Runtime& runtime = planner.runtime();
        SweepJob job{.body = packBody(node, planner.values())};
        std::string key = std::to_string(static_cast<int>(node.site)) + ":" + job.body.structure;
        if (const PooledJob* known = m_pool.find(key)) {
            return *known;
        }
        job.settings = {.sliceCount = m_slices.size(),
                        .isPerOp = planner.isPerOp(),
                        .reuse = runtime.options().reuse,
                        .memoryCapBytes = runtime.options().memoryCapBytes,
                        .kernelThreads = std::max(host::threadLimit() / static_cast<int>(m_tasks.size()), 1),
                        .site = node.site,
                        .transferSite = m_transferSite,
                        .storeSite = m_work.storeSite};
        job.sites = runtime.sites();
        const auto storesOnDisk = [](const Node& each) {
            return each.op == OpCode::MapSpec && each.detailAs<SweepDetail>().storage == Storage::Disk;
        };
        if (containsNode(node, storesOnDisk)) {
            job.scratchFolder = runtime.sweeps().folder();
        }
        if (job.body.needsProgram) {
            const Workload& workload = *runtime.sweeps().program()->workload;
            job.workload = formatWorkload(workload);
            job.workloadFolder = workload.folder;
        }
        return m_pool.add(std::move(key), std::move(job), m_tasks.size(), runtime);
    }

    void runTasks(Lane& lane, std::size_t workers) {
        // Short enough that a closed stream's thread ends promptly.
        constexpr int kWaitMs = 20;
        const Grid& grid = m_work.grid;
        grid.shape(m_slices);
        begin(lane, workers);
        std::int64_t next = 0;
        for (std::size_t worker = 0; worker < workers; ++worker) {
            send(lane, worker, grid.task(next++));
        }
        while (m_pool.isAnyBusy()) {
            lane.throwIfStopped();
            for (const std::size_t worker : waitForAnswers(lane, kWaitMs)) {
                receive(lane, worker);
                if (next < grid.taskCount()) {
                    send(lane, worker, grid.task(next++));
                }
            }
        }
    }

    std::vector<std::size_t> waitForAnswers(const Lane& lane, int timeoutMs) const {
        const Tracer::Span span(lane.tracer(), m_waitSite);
        for (;;) {
            if (std::vector<std::size_t> ready = m_pool.waitForAnswers(timeoutMs); !ready.empty()) {
                return ready;
            }
            lane.throwIfStopped();
        }
    }

    void begin(const Lane& lane, std::size_t workers) {
        const Tracer::Span span(lane.tracer(), m_transferSite);
        const Tracer* tracer = m_lanes.front()->tracer();
        m_request.clear();
        m_request.put(SweepRequest::Begin,
                      SweepStart{m_job.number, lane.tracer() != nullptr, tracer != nullptr ? tracer->eventRoom() : 0});
        m_request.putText(m_work.folder);
        for (const Tensor* capture : m_captures) {
            putCapture(m_request, *capture);
        }
        for (std::size_t worker = 0; worker < workers; ++worker) {
            m_pool.tell(worker, m_request.bytes());
            noteBytes(lane, std::ssize(m_request.bytes()));
        }
    }

    void send(const Lane& lane, std::size_t worker, Task task) {
        const Tracer::Span span(lane.tracer(), m_transferSite);
        m_tasks[worker] = task;
        m_request.clear();
        m_request.put(SweepRequest::Run, task);
        m_work.grid.forEach(task, m_slices, [&](std::int64_t /*row*/) {
            for (const Tensor* slice : m_slices) {
                m_request.putTensor(*slice);
            }
        });
        m_pool.ask(worker, m_request.bytes());
        noteBytes(lane, std::ssize(m_request.bytes()));
    }

    void receive(Lane& lane, std::size_t worker) {
        const Tracer::Span span(lane.tracer(), m_transferSite);
        WireReader answer = m_pool.readAnswer(worker);
        for (std::int64_t row = m_tasks[worker].first; row < m_tasks[worker].last && !m_work.isOnDisk(); ++row) {
            for (SweepResult& result : m_work.results) {
                result.read(lane, answer, row);
            }
        }
        noteBytes(lane, answer.position());
    }

    void noteBytes(const Lane& lane, std::int64_t bytes) const {
        if (lane.tracer() != nullptr) {
            lane.tracer()->addBytes(m_transferSite, bytes);
        }
    }

    /// Gives each worker's trace to its lane, and the times in which their kernels ran to the caller.
    Stretches collectTraces(Lane& lane, std::size_t workers) {
        m_request.clear();
        m_request.put(SweepRequest::Report);
        for (std::size_t worker = 0; worker < workers; ++worker) {
            m_pool.ask(worker, m_request.bytes());
        }
        Tracer::Running& running = lane.tracer()->running();
        Stretches busy;
        std::int64_t workersBytes = 0;
        for (std::size_t worker = 0; worker < workers; ++worker) {
            WireReader answer = m_pool.readAnswer(worker);
            const WorkerTrace trace = getWorkerTrace(answer);
            running.workerSpans += absorb(*m_lanes[worker]->tracer(), trace);
            running.foreignProcessorNs += static_cast<double>(trace.processorNs);
            lane.runtime().functions().absorb(trace.functions);
            busy.insert(busy.end(), trace.busy.begin(), trace.busy.end());
            workersBytes += trace.peakBytes;
        }
        running.peakBytes = std::max(running.peakBytes, lane.liveBytes() + workersBytes);
        lane.runtime().notePeak(workersBytes);
        return busy;
    }

    /// Gives the number of spans.
    std::int64_t absorb(Tracer& tracer, const WorkerTrace& trace) const {
        std::int64_t spans = 0;
        for (std::size_t site = 0; site < trace.totals.size(); ++site) {
            tracer.absorb(m_job.sites.at(site), trace.totals[site]);
            spans += trace.totals[site].spans;
        }
        for (Tracer::Event event : trace.events) {
            event.site = m_job.sites.at(static_cast<std::size_t>(event.site));
            tracer.absorb(event);
        }
        return spans;
    }

    SweepWork& m_work;
    ProcessPool& m_pool;
    std::vector<Tensor*> m_slices;
    std::vector<Tensor*> m_captures;
    /// By worker: the task that it was last given.
    std::vector<Task> m_tasks;
    SiteId m_waitSite;
    SiteId m_transferSite;
    const PooledJob& m_job;
    std::vector<Lane*> m_lanes;
    WireWriter m_request;
};

} // namespace

std::unique_ptr<SweepExecutor> makeProcessExecutor(Planner& planner, SweepWork& work, std::size_t workers) {
    return std::make_unique<ProcessExecutor>(planner, work, workers);
}

} // namespace opscope
