#include "engine/errors.h"
#include "engine/execute/fused_kernels.h"
#include "engine/execute/fused_operands.h"
#include "engine/passes/work_estimate.h"
#include "kernels/codegen/device_generator.h"
#include "kernels/host/threads.h"

#include <algorithm>
#include <atomic>

namespace opscope {
namespace {

/// Launches one generated kernel, over its rows on several threads if there is enough work.
class FusedStep final : public Step {
public:
    FusedStep(Planner& planner, const Node& node)
        : Step(planner.timed(node.site)), m_kernel(planner.context().fusedKernels->of(node)),
          m_rowWork(estimateWork(node.bodies[0], planner.values())),
          m_hasLoop(containsNode(node, [](const Node& inner) { return inner.op == OpCode::While; })),
          m_operands(planner, node), m_scratch(planner.temporary({})), m_sizes(m_kernel.generated.sizes.size() + 1),
          m_buffers(bufferCount() * static_cast<std::size_t>(host::threadLimit())) {
        if (m_operands.hasKnownSizes()) {
            takeUpSizes();
        }
    }

    void run(Lane& lane) override {
        if (!m_operands.hasKnownSizes()) {
            takeUpSizes();
        }
        m_operands.provide(lane, m_buffers.data());
        if (m_workers > 1 || !m_scratchOffsets.empty()) {
            prepareWorkers(lane);
        }
        int fault = 0;
        lane.launch(site(),
                    [&] { fault = m_hasLoop && lane.stopToken().stop_possible() ? runStoppably(lane) : runRows(); });
        if (!m_scratchOffsets.empty()) {
            m_scratch.owner.reset();
        }
        if (fault < 0) {
            throw Cancelled();
        }
        if (fault != 0) {
            const KernelFault& cause = m_kernel.generated.faults[static_cast<std::size_t>(fault - 1)];
            throw RunError(lane.runtime().sites()[cause.site].node, cause.message);
        }
    }

private:
    std::size_t bufferCount() const { return m_operands.count() + m_kernel.generated.scratch.size(); }

    void takeUpSizes() {
        constexpr std::int64_t kCacheLine = 64;
        m_rows = m_operands.takeUpSizes();
        std::ranges::transform(m_kernel.generated.sizes, m_sizes.begin(),
                               [&](Dim dim) { return m_operands.sizeOf(dim); });
        m_scratchOffsets.clear();
        m_scratchBytes = 0;
        for (const TensorType& scratch : m_kernel.generated.scratch) {
            m_scratchOffsets.push_back(m_scratchBytes);
            m_scratchBytes += (m_operands.resolve(scratch).bytes() / kCacheLine + 1) * kCacheLine;
        }
        const double work = static_cast<double>(m_rows) * m_rowWork;
        m_workers = host::isWorthThreads(static_cast<std::int64_t>(std::min(work, 1e18)))
                        ? std::min<std::int64_t>(m_rows, host::threadLimit())
                        : 1;
    }

    /// Gives each worker a list of buffers with scratch memory of its own.
    void prepareWorkers(Lane& lane) {
        const std::size_t shared = m_operands.count();
        if (!m_scratchOffsets.empty()) {
            lane.provide(m_scratch, m_scratchBytes * m_workers);
        }
        for (std::int64_t worker = 0; worker < m_workers; ++worker) {
            void** own = buffersOf(worker);
            if (worker > 0) {
                std::copy_n(m_buffers.data(), shared, own);
            }
            for (std::size_t index = 0; index < m_scratchOffsets.size(); ++index) {
                own[shared + index] = m_scratch.as<std::byte>() + worker * m_scratchBytes + m_scratchOffsets[index];
            }
        }
    }

    void** buffersOf(std::int64_t worker) { return &m_buffers[static_cast<std::size_t>(worker) * bufferCount()]; }

    int runRows() {
        return m_workers > 1 ? runInParallel() : m_kernel.entry(m_buffers.data(), m_sizes.data(), 0, m_rows);
    }

    int runStoppably(const Lane& lane) {
        int fault = 0;
        {
            const std::stop_callback passOn(lane.stopToken(), [this] { std::atomic_ref(m_sizes.back()) = 1; });
            fault = runRows();
        }
        m_sizes.back() = 0;
        return fault;
    }

    int runInParallel() {
        // Rows with loops in them can differ greatly, so workers take shares as they go.
        constexpr std::int64_t kSharesPerWorker = 8;
        const std::int64_t share = (m_rows - 1) / (m_workers * kSharesPerWorker) + 1;
        std::atomic<std::int64_t> next = 0;
        std::atomic<int> fault = 0;
        host::parallelFor(m_workers, 1, [&](std::int64_t worker, std::int64_t /*last*/) {
            for (std::int64_t first = next.fetch_add(share); first < m_rows && fault == 0;
                 first = next.fetch_add(share)) {
                const int result =
                    m_kernel.entry(buffersOf(worker), m_sizes.data(), first, std::min(first + share, m_rows));
                if (result != 0) {
                    fault = result;
                }
            }
        });
        return fault;
    }

    const FusedKernels::Kernel& m_kernel;
    double m_rowWork;
    bool m_hasLoop;
    FusedOperands m_operands;
    Tensor& m_scratch;
    std::vector<std::int64_t> m_sizes;
    std::vector<std::int64_t> m_scratchOffsets;
    std::int64_t m_scratchBytes = 0;
    std::int64_t m_rows = 0;
    std::int64_t m_workers = 1;
    std::vector<void*> m_buffers;
};

class DeviceFusedStep final : public Step {
public:
    DeviceFusedStep(Planner& planner, const Node& node)
        : Step(node.site), m_site(planner.kernelSite(node.site, node.place)),
          m_kernel(node, planner.values(), m_site.queue->traits()), m_operands(planner, node),
          m_buffers(m_operands.count()) {
        planner.context().deviceKernels.emplace(&node, &m_kernel);
        if (m_operands.hasKnownSizes()) {
            takeUpSizes();
        }
    }

    void run(Lane& lane) override {
        if (!m_operands.hasKnownSizes()) {
            takeUpSizes();
        }
        m_operands.provide(lane, m_buffers.data());
        m_site.queue->run(lane, m_site, m_program, m_buffers);
    }

private:
    void takeUpSizes() {
        const std::int64_t rows = m_operands.takeUpSizes();
        DeviceProgram program = m_kernel.plan(rows, [&](Dim dim) { return m_operands.sizeOf(dim); });
        m_program = m_site.queue->prepare(std::move(program), m_kernel.faults());
    }

    KernelSite m_site;
    DeviceFusedKernel m_kernel;
    FusedOperands m_operands;
    std::vector<void*> m_buffers;
    DeviceQueue::Program m_program;
};

} // namespace

std::unique_ptr<Step> planFused(Planner& planner, const NodeContext& context) {
    if (context.node.place != Place::Host) {
        return std::make_unique<DeviceFusedStep>(planner, context.node);
    }
    return std::make_unique<FusedStep>(planner, context.node);
}

} // namespace opscope
