#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/streams/stream_traits.h"
#include "engine/sweeps/executors.h"
#include "engine/sweeps/function_log.h"
#include "engine/sweeps/sweep_resources.h"
#include "kernels/host/threads.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

namespace opscope {
namespace {

/// Why the node cannot have workers here, or nothing.
std::string_view obstacleToWorkers(const Planner& planner, const Node& node) {
    if (planner.isInWorker()) {
        return "a node around it already runs in parallel";
    }
    if (planner.holdsLock()) {
        return "a host_call around it holds the lock";
    }
    return sharesStreamState(node) ? "its iterations share a stream that is cached or reshuffled" : "";
}

Executor chooseExecutor(const Planner& planner, const Node& node) {
    const Executor asked = node.detailAs<SweepDetail>().executor;
    const std::string_view obstacle = asked == Executor::Serial ? "" : obstacleToWorkers(planner, node);
    if (obstacle.empty()) {
        return asked;
    }
    planner.sites().explain(node.site, fmt::format("runs serially, as {}", obstacle));
    return Executor::Serial;
}

std::size_t countWorkers(const Planner& planner, const Node& node, Executor executor) {
    constexpr std::int64_t kMostThreads = 256;
    constexpr std::int64_t kMostProcesses = 64;
    if (executor == Executor::Serial) {
        return 1;
    }
    const auto& sweep = node.detailAs<SweepDetail>();
    std::int64_t workers = sweep.workers > 0 ? sweep.workers : host::threadLimit();
    const Shape sizes = planner.values().shape(node.outputs[0]).axes(0, static_cast<int>(sweep.indices.size()));
    if (sizes.isKnown()) {
        workers = std::min(workers, (std::max<std::int64_t>(sizes.count() - 1, 0) / sweep.chunk) + 1);
    }
    if (const std::int64_t most = executor == Executor::Threads ? kMostThreads : kMostProcesses; workers > most) {
        planner.sites().explain(node.site, fmt::format("workers is held to {}", most));
        workers = most;
    }
    return static_cast<std::size_t>(workers);
}

class SweepStep final : public Step {
public:
    SweepStep(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)),
          m_work{node, node.detailAs<SweepDetail>(), Grid(node.detailAs<SweepDetail>(), planner.tensors(node.inputs))} {
        for (std::size_t output = 0; output < node.outputs.size(); ++output) {
            Stacker& stacker = m_work.results.emplace_back(planner, node, output).stacker();
            if (!planner.values().shape(node.bodies[0].outputs[output]).isKnown()) {
                stacker.planCopies(planner);
            }
        }
        if (m_work.isOnDisk()) {
            m_parentFolder = planner.runtime().sweeps().folder();
            m_work.storeSite = overheadSite(planner, node, "write result", SpanKind::Io);
            m_loadSite = overheadSite(planner, node, "read result", SpanKind::Io);
            m_folderSite = overheadSite(planner, node, "make and remove folder", SpanKind::Io);
        }
        const Executor executor = chooseExecutor(planner, node);
        const std::size_t workers = countWorkers(planner, node, executor);
        if (executor == Executor::Serial) {
            m_executor = makeSerialExecutor(planner, m_work);
        } else {
            m_turn = &planner.runtime().sweeps().turn();
            m_executor =
                (executor == Executor::Threads ? makeThreadExecutor : makeProcessExecutor)(planner, m_work, workers);
        }
        m_tally = planner.runtime().functions().add(
            planner, node,
            {.executor = std::string(kExecutorNames.at(static_cast<std::size_t>(executor))),
             .storage = std::string(kStorageNames.at(static_cast<std::size_t>(m_work.sweep.storage))),
             .workers = static_cast<int>(workers)});
    }

    void run(Lane& lane) override {
        lane.count(site());
        // A serial mapspec may hold one with workers, so only that one takes the turn.
        const auto turn = m_turn != nullptr ? std::unique_lock(*m_turn) : std::unique_lock<std::mutex>();
        if (lane.tracer() == nullptr || m_tally == nullptr) {
            sweep(lane);
            return;
        }
        FunctionRun record(lane, *m_tally);
        sweep(lane);
        record.count(m_work.grid.count(), m_work.grid.taskCount());
    }

private:
    void sweep(Lane& lane) {
        m_work.grid.begin();
        try {
            gather(lane);
        } catch (...) {
            // Some belong to the workers' lanes, which the next mapspec may use once this one gives up its turn.
            for (SweepResult& result : m_work.results) {
                result.stacker().dropPieces();
            }
            throw;
        }
    }

    void gather(Lane& lane) {
        for (SweepResult& result : m_work.results) {
            result.begin(lane, m_work.grid.count());
        }
        if (m_work.grid.count() > 0 && m_work.isOnDisk()) {
            runThroughFiles(lane);
        } else if (m_work.grid.count() > 0) {
            m_executor->run(lane);
        }
        for (SweepResult& result : m_work.results) {
            result.finish(lane, m_work.grid.sizes());
        }
    }

    void runThroughFiles(Lane& lane) {
        std::optional<TemporaryFolder> folder;
        onFiles(lane, m_folderSite, [&] { m_work.folder = folder.emplace(m_parentFolder).path(); });
        m_executor->run(lane);
        for (std::int64_t row = 0; row < m_work.grid.count(); ++row) {
            lane.throwIfStopped();
            onFiles(lane, m_loadSite, [&] { load(lane, row); });
        }
        onFiles(lane, m_folderSite, [&] { folder.reset(); });
    }

    void load(Lane& lane, std::int64_t row) {
        for (std::size_t output = 0; output < m_work.results.size(); ++output) {
            std::string bytes = readFile(resultFile(m_work.folder, output, row));
            WireReader reader(bytes);
            m_work.results[output].read(lane, reader, row);
        }
    }

    /// A file of its own that fails is the machine's fault, not the input's.
    template <class Work>
    static void onFiles(const Lane& lane, SiteId site, const Work& work) {
        const Tracer::Span span(lane.tracer(), site);
        try {
            work();
        } catch (const Unavailable&) {
            throw;
        } catch (const Error& error) {
            throw KernelError(error.problem());
        }
    }

    SweepWork m_work;
    std::unique_ptr<SweepExecutor> m_executor;
    /// Null if it has no workers.
    std::mutex* m_turn = nullptr;
    FunctionTally* m_tally = nullptr;
    std::filesystem::path m_parentFolder;
    SiteId m_loadSite{};
    SiteId m_folderSite{};
};

} // namespace

SiteId overheadSite(const Planner& planner, const Node& node, std::string_view op, SpanKind kind) {
    const SiteId site = planner.sites().part(node.site, op, kind);
    planner.sites()[site].placement = {};
    return planner.timed(site, kind);
}

std::unique_ptr<Step> planMapSpec(Planner& planner, const NodeContext& context) {
    try {
        return std::make_unique<SweepStep>(planner, context.node);
    } catch (const KernelError& error) {
        throw RunError(planner.sites()[context.node.site].node, error.what());
    }
}

} // namespace opscope
