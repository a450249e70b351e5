#include "engine/errors.h"
#include "engine/execute/fused_kernels.h"
#include "engine/execute/planner.h"
#include "engine/execute/slicing.h"
#include "engine/passes/work_estimate.h"
#include "kernels/host/threads.h"

#include <algorithm>

namespace opscope {
namespace {

/// Launches one generated kernel, over its rows on several threads if there is enough work.
class FusedStep final : public Step {
public:
    FusedStep(Planner& planner, const Node& node)
        : Step(planner.timed(node.site)), m_node(node), m_values(planner.values()),
          m_kernel(planner.context().fusedKernels->of(node)), m_operands(planner.tensors(node.inputs)),
          m_outputs(planner.tensors(node.outputs)), m_scratch(planner.temporary({})),
          m_sizes(m_kernel.generated.sizes.size()) {
        for (const ValueId capture : node.captures) {
            m_operands.push_back(&planner.tensor(capture));
        }
        m_buffers.resize(bufferCount() * static_cast<std::size_t>(host::threadLimit()));
        m_hasKnownSizes = std::ranges::all_of(m_operands, [](const Tensor* t) { return t->type.shape.isKnown(); });
        if (m_hasKnownSizes) {
            takeUpSizes();
        }
    }

    void run(Lane& lane) override {
        if (!m_hasKnownSizes) {
            takeUpSizes();
        }
        auto buffer = m_buffers.begin();
        for (const Tensor* operand : m_operands) {
            *buffer++ = operand->data;
        }
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            lane.provide(*m_outputs[index], m_outputBytes[index]);
            *buffer++ = m_outputs[index]->data;
        }
        if (m_workers > 1 || !m_scratchOffsets.empty()) {
            prepareWorkers(lane);
        }
        int fault = 0;
        lane.launch(site(), [&] {
            fault = m_workers > 1 ? runInParallel() : m_kernel.entry(m_buffers.data(), m_sizes.data(), 0, m_rows);
        });
        if (!m_scratchOffsets.empty()) {
            m_scratch.owner.reset();
        }
        if (fault != 0) {
            const KernelFault& cause = m_kernel.generated.faults[static_cast<std::size_t>(fault - 1)];
            throw RunError(lane.runtime().sites()[cause.site].node, cause.message);
        }
    }

private:
    std::size_t bufferCount() const { return m_operands.size() + m_outputs.size() + m_kernel.generated.scratch.size(); }

    /// A size that depends on data is that of an operand's axis with the same symbol.
    std::int64_t sizeOf(Dim dim) const {
        for (std::size_t index = 0; !dim.isKnown() && index < m_operands.size(); ++index) {
            const std::size_t inputs = m_node.inputs.size();
            const Shape& declared =
                m_values.shape(index < inputs ? m_node.inputs[index] : m_node.captures[index - inputs]);
            const Dim* found = std::ranges::find(declared, dim.symbol, &Dim::symbol);
            if (found != declared.end()) {
                return m_operands[index]->type.shape.size(static_cast<int>(found - declared.begin()));
            }
        }
        return dim.size;
    }

    TensorType resolve(TensorType type) const {
        for (int axis = 0; axis < type.rank(); ++axis) {
            type.shape[axis] = Dim{sizeOf(type.shape[axis])};
        }
        return type;
    }

    void takeUpSizes() {
        constexpr std::int64_t kCacheLine = 64;
        const int rowRank = m_node.attributes.batchRank;
        m_rows = 1;
        if (rowRank > 0) {
            commonRowCount(std::span(m_operands).first(m_node.inputs.size()));
            m_rows = m_operands[0]->type.shape.count(0, rowRank);
        }
        std::ranges::transform(m_kernel.generated.sizes, m_sizes.begin(), [&](Dim dim) { return sizeOf(dim); });
        m_outputBytes.clear();
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            m_outputs[index]->type = resolve(m_values.type(m_node.outputs[index]));
            m_outputBytes.push_back(m_outputs[index]->type.bytes());
        }
        m_scratchOffsets.clear();
        m_scratchBytes = 0;
        for (const TensorType& scratch : m_kernel.generated.scratch) {
            m_scratchOffsets.push_back(m_scratchBytes);
            m_scratchBytes += (resolve(scratch).bytes() / kCacheLine + 1) * kCacheLine;
        }
        const double work = static_cast<double>(m_rows) * m_rowWork;
        m_workers = host::isWorthThreads(static_cast<std::int64_t>(std::min(work, 1e18)))
                        ? std::min<std::int64_t>(m_rows, host::threadLimit())
                        : 1;
    }

    /// Gives each worker a list of buffers with scratch memory of its own.
    void prepareWorkers(Lane& lane) {
        const std::size_t shared = m_operands.size() + m_outputs.size();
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

    const Node& m_node;
    const ValueTable& m_values;
    const FusedKernels::Kernel& m_kernel;
    double m_rowWork = estimateWork(m_node.bodies[0], m_values);
    std::vector<Tensor*> m_operands;
    std::vector<Tensor*> m_outputs;
    Tensor& m_scratch;
    bool m_hasKnownSizes = false;
    std::vector<std::int64_t> m_sizes;
    std::vector<std::int64_t> m_outputBytes;
    std::vector<std::int64_t> m_scratchOffsets;
    std::int64_t m_scratchBytes = 0;
    std::int64_t m_rows = 0;
    std::int64_t m_workers = 1;
    std::vector<void*> m_buffers;
};

} // namespace

std::unique_ptr<Step> planFused(Planner& planner, const NodeContext& context) {
    return std::make_unique<FusedStep>(planner, context.node);
}

} // namespace opscope
