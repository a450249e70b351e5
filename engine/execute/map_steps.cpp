#include "engine/execute/borrowings.h"
#include "engine/execute/slicing.h"
#include "engine/streams/stream_traits.h"
#include "kernels/host/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

namespace opscope {
namespace {

std::size_t workerCount(Planner& planner, const Node& node) {
    if (node.loop.parallel == 1) {
        return 1;
    }
    const auto touchesAccelerator = [&](const Node& inner) {
        return inner.op == OpCode::Copy || std::ranges::any_of(inner.outputs, [&](ValueId output) {
                   return planner.values()[output].place != Place::Host;
               });
    };
    if (containsNode(node, touchesAccelerator)) {
        planner.sites().explain(node.site, "runs on one thread, as its slices go through one queue of an accelerator");
        return 1;
    }
    if (planner.isInWorker()) {
        planner.sites().explain(node.site, "runs on one thread, as a map or stage around it already has threads");
        return 1;
    }
    if (sharesStreamState(node)) {
        planner.sites().explain(node.site, "runs on one thread, as it reads a stream whose passes keep their order");
        return 1;
    }
    constexpr int kMostWaitingThreads = 256;
    const std::int64_t workers =
        std::min<std::int64_t>(node.loop.parallel, waits(node) ? kMostWaitingThreads : host::threadLimit());
    if (workers < node.loop.parallel) {
        planner.sites().explain(node.site, fmt::format("parallel is held to {} thread(s)", workers));
    }
    return static_cast<std::size_t>(workers);
}

/// Runs a body on each slice, or a batched body on each chunk of slices, on one thread or several.
class MapStep final : public Step {
public:
    MapStep(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)), m_inputs(planner.tensors(node.inputs)),
          m_stackers(makeStackers(planner, node)), m_isBatched(node.op == OpCode::BatchedMap), m_chunk(node.loop.chunk),
          m_waits(waits(node)) {
        const std::size_t workers = workerCount(planner, node);
        if (workers == 1) {
            m_workers.push_back({SliceBody(planner, node, m_inputs, m_stackers)});
            return;
        }
        for (std::size_t index = 0; index < workers; ++index) {
            Planner own = planner.forWorker();
            Worker& worker = m_workers.emplace_back(
                Worker{SliceBody(own, node, m_inputs, m_stackers), &planner.runtime().mapLane(index)});
            worker.captures.add(planner, own, node.captures);
        }
    }

    void run(Lane& lane) override {
        lane.count(site());
        const std::int64_t count = commonRowCount(m_inputs);
        for (Stacker& stacker : m_stackers) {
            stacker.begin(lane, count);
        }
        if (m_workers.size() == 1) {
            m_workers[0].body.begin(m_isBatched);
            runRows(lane, m_workers[0].body, 0, count);
        } else {
            runInParallel(lane, count);
        }
        for (Stacker& stacker : m_stackers) {
            stacker.finish(lane);
        }
    }

private:
    struct Worker {
        SliceBody body;
        Lane* lane = nullptr;
        Borrowings captures;
    };

    void runRows(Lane& lane, const SliceBody& body, std::int64_t first, std::int64_t last) const {
        const std::vector<Tensor*>& leftovers = body.block().leftovers;
        if (m_isBatched) {
            for (std::int64_t row = first, size = 0; row < last; row += size) {
                size = m_chunk > 0 ? std::min(m_chunk, last - row) : last - row;
                body.runRange(lane, row, size);
                releaseAll(lane, leftovers);
            }
            return;
        }
        for (std::int64_t row = first; row < last; ++row) {
            lane.throwIfStopped();
            body.run(lane, row);
            if (!leftovers.empty()) {
                releaseAll(lane, leftovers);
            }
        }
    }

    void runInParallel(Lane& caller, std::int64_t count) {
        // Enough shares that uneven slices even out, and few enough that handing them out costs nothing.
        constexpr std::int64_t kSharesPerWorker = 16;
        const std::int64_t workers = std::ssize(m_workers);
        const std::int64_t share = std::clamp<std::int64_t>(
            m_isBatched ? m_chunk : count / (workers * kSharesPerWorker), 1, std::max<std::int64_t>(count, 1));
        std::atomic<std::int64_t> next = 0;
        std::stop_source stop;
        std::exception_ptr error;
        const auto work = [&](Worker& worker) {
            worker.lane->setStopToken(stop.get_token());
            worker.captures.refresh();
            worker.body.begin(m_isBatched);
            try {
                for (std::int64_t first = next.fetch_add(share); first < count; first = next.fetch_add(share)) {
                    runRows(*worker.lane, worker.body, first, std::min(first + share, count));
                }
            } catch (...) {
                next = count;
                if (stop.request_stop()) {
                    error = std::current_exception();
                }
            }
        };
        caller.runtime().noteConcurrency();
        if (m_waits) {
            std::vector<std::future<void>> running;
            for (Worker& worker : std::span(m_workers).first(static_cast<std::size_t>(std::min(workers, count)))) {
                running.push_back(std::async(std::launch::async, work, std::ref(worker)));
            }
            std::ranges::for_each(running, &std::future<void>::get);
        } else {
            host::parallelFor(workers, 1, [&](std::int64_t first, std::int64_t last) {
                std::for_each(m_workers.begin() + first, m_workers.begin() + last, work);
            });
        }
        if (error) {
            std::rethrow_exception(error);
        }
    }

    std::vector<Tensor*> m_inputs;
    Stackers m_stackers;
    bool m_isBatched;
    std::int64_t m_chunk;
    /// Waiting needs no core, so such a map gets threads of its own instead of the pool's.
    bool m_waits;
    std::vector<Worker> m_workers;
};

/// Gives each slice of its first input, for a map that has been unrolled. Further inputs only have to match it.
class UnstackStep final : public Step {
public:
    UnstackStep(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)), m_inputs(planner.tensors(node.inputs)),
          m_slices(planner.tensors(node.outputs)) {}

    void run(Lane& lane) override {
        lane.count(site());
        commonRowCount(m_inputs);
        std::int64_t row = 0;
        for (Tensor* slice : m_slices) {
            Slicer slicer(*m_inputs[0], *slice);
            slicer.begin(false);
            slicer.select(row++);
            slice->owner = m_inputs[0]->owner;
        }
    }

private:
    std::vector<Tensor*> m_inputs;
    std::vector<Tensor*> m_slices;
};

class StackStep final : public Step {
public:
    StackStep(Planner& planner, const Node& node)
        : Step(node.site), m_slices(planner.tensors(node.inputs)), m_stacker(planner, node.outputs[0], node.site) {
        m_stacker.planCopies(planner);
    }

    void run(Lane& lane) override {
        m_stacker.begin(lane, std::ssize(m_slices));
        std::int64_t row = 0;
        for (const Tensor* slice : m_slices) {
            m_stacker.put(lane, *slice, row++);
        }
        m_stacker.finish(lane);
    }

private:
    std::vector<Tensor*> m_slices;
    Stacker m_stacker;
};

} // namespace

std::unique_ptr<Step> planMap(Planner& planner, const NodeContext& context) {
    return std::make_unique<MapStep>(planner, context.node);
}

std::unique_ptr<Step> planStacking(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::Unstack) {
        return std::make_unique<UnstackStep>(planner, context.node);
    }
    return std::make_unique<StackStep>(planner, context.node);
}

} // namespace opscope
