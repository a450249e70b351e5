#include "engine/execute/carry.h"
#include "kernels/host/row_moves.h"
#include "kernels/tensor/errors.h"

#include <algorithm>

namespace opscope {
namespace {

/// Splits a batch by a flag for each row, and moves rows accordingly. A body only ever sees the rows that are meant
/// for it, so a finished row or a branch not taken can neither hang nor fail.
class RowSorter {
public:
    RowSorter(Planner& planner, SiteId owner)
        : m_partitionSite(planner.helperKernel(owner, "partition")),
          m_gatherSite(planner.helperKernel(owner, "gather_rows")),
          m_scatterSite(planner.helperKernel(owner, "scatter_rows")), m_order(planner.temporary({DType::Int64, {0}})) {}

    /// Returns how many flags are true. `order` then lists those rows, and after them the others.
    std::int64_t partition(Lane& lane, const Tensor& flags) {
        const std::int64_t count = flags.rowCount();
        lane.provide(m_order, count * elementBytes(DType::Int64));
        std::int64_t chosen = 0;
        lane.launch(m_partitionSite,
                    [&] { chosen = host::partitionRows(flags.as<std::uint8_t>(), count, m_order.as<std::int64_t>()); });
        return lane.decide(chosen);
    }

    const std::int64_t* order() const { return m_order.as<std::int64_t>(); }

    /// `to` becomes these rows of `from`, which may be the same tensor.
    void gather(Lane& lane, const Tensor& from, const std::int64_t* rows, std::int64_t count, Tensor& to) const {
        const BufferRef keptAlive = from.owner; // NOLINT(performance-unnecessary-copy-initialization)
        const void* source = from.data;
        shapeLike(lane, to, from, count);
        const host::RowMove move{source, rows, to.data, nullptr, count, to.rowBytes()};
        lane.launch(m_gatherSite, [&] { host::moveRows(move); });
    }

    void scatter(Lane& lane, const host::RowMove& move) const {
        lane.launch(m_scatterSite, [&] { host::moveRows(move); });
    }

    /// Gives `tensor` room for this many rows like those of `model`.
    static void shapeLike(Lane& lane, Tensor& tensor, const Tensor& model, std::int64_t count) {
        tensor.type = model.type;
        tensor.type.shape[0] = Dim{count};
        lane.provide(tensor, tensor.type.bytes());
    }

private:
    SiteId m_partitionSite;
    SiteId m_gatherSite;
    SiteId m_scatterSite;
    Tensor& m_order;
};

class BatchedWhileStep final : public Step {
public:
    BatchedWhileStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)), m_maxSteps(context.node.loop.maxSteps),
          m_test(planner.block(context.node.bodies[0])),
          m_body(planner.block(context.node.bodies[1], {.ownedArgs = context.node.loop.carried})),
          m_carry(planner, context, m_body), m_outputs(planner.tensors(context.node.outputs)),
          m_sorter(planner, site()), m_activeRows(planner.temporary({DType::Int64, {0}})),
          m_finishedRows(planner.temporary({DType::Int64, {0}})) {
        for (std::size_t index = m_outputs.size(); index < m_body.args.size(); ++index) {
            m_fixedInputs.push_back(
                planner.link(planner.tensor(context.node.inputs[index]), *m_body.args[index], false));
        }
    }

    void run(Lane& lane) override {
        lane.count(site());
        passAll(m_fixedInputs);
        m_carry.enter();
        const std::int64_t total = m_body.args[0]->rowCount();
        std::int64_t active = total;
        for (std::int64_t steps = 0;; ++steps) {
            m_test.steps.run(lane);
            const std::int64_t staying = m_sorter.partition(lane, *m_test.outputs[0]);
            releaseAll(lane, m_test.leftovers);
            if (staying == 0 && active == total) {
                m_carry.leave();
                break;
            }
            if (staying < active) {
                retire(lane, staying, active, total);
                active = staying;
            }
            if (active == 0) {
                break;
            }
            if (steps == m_maxSteps) {
                throw KernelError(tooManyStepsMessage(m_maxSteps));
            }
            m_body.steps.run(lane);
            m_carry.advance();
            releaseAll(lane, m_body.leftovers);
        }
        releaseAll(lane, m_body.args);
    }

private:
    /// Writes out the rows that have finished, and closes up the others.
    void retire(Lane& lane, std::int64_t staying, std::int64_t active, std::int64_t total) {
        const std::int64_t* finished = m_sorter.order() + staying;
        const std::int64_t* targets = finished;
        if (active == total) {
            for (std::size_t index = 0; index < m_outputs.size(); ++index) {
                RowSorter::shapeLike(lane, *m_outputs[index], *m_body.args[index], total);
            }
            const Tensor order{const_cast<std::int64_t*>(m_sorter.order()), {}, {DType::Int64, {total}}};
            m_sorter.gather(lane, order, nullptr, staying, m_activeRows);
        } else {
            m_sorter.gather(lane, m_activeRows, finished, active - staying, m_finishedRows);
            m_sorter.gather(lane, m_activeRows, m_sorter.order(), staying, m_activeRows);
            targets = m_finishedRows.as<std::int64_t>();
        }
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            const Tensor& last = *m_body.args[index];
            m_sorter.scatter(lane,
                             {last.data, finished, m_outputs[index]->data, targets, active - staying, last.rowBytes()});
        }
        if (staying > 0) {
            for (Tensor* arg : m_body.args) {
                m_sorter.gather(lane, *arg, m_sorter.order(), staying, *arg);
            }
        }
    }

    std::int64_t m_maxSteps;
    PlannedBlock m_test;
    PlannedBlock m_body;
    Carry m_carry;
    Links m_fixedInputs;
    std::vector<Tensor*> m_outputs;
    RowSorter m_sorter;
    /// The row of the whole batch that each active row, and each that has just finished, stands for.
    Tensor& m_activeRows;
    Tensor& m_finishedRows;
};

class BatchedCondStep final : public Step {
public:
    BatchedCondStep(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)), m_test(planner.tensor(node.inputs[0])),
          m_inputs(planner.tensors(std::span(node.inputs).subspan(1))), m_outputs(planner.tensors(node.outputs)),
          m_sorter(planner, site()) {
        for (const Block& body : node.bodies) {
            Branch& branch = m_branches.emplace_back(Branch{planner.block(body, {.ownedArgs = body.args.size()})});
            const ValueIds read = freeValues({Block{{}, body.nodes, body.outputs}});
            for (const ValueId arg : body.args) {
                branch.readsArg.push_back(std::ranges::find(read, arg) != read.end());
            }
        }
    }

    void run(Lane& lane) override {
        lane.count(site());
        const std::int64_t total = m_test.rowCount();
        const std::int64_t chosen = m_sorter.partition(lane, m_test);
        if (chosen > 0) {
            runBranch(lane, m_branches[0], 0, chosen);
        }
        if (chosen < total) {
            runBranch(lane, m_branches[1], chosen, total - chosen);
        }
    }

private:
    struct Branch {
        PlannedBlock body;
        std::vector<bool> readsArg;
    };

    /// On the rows that the sorter's order lists from `first` on.
    void runBranch(Lane& lane, const Branch& branch, std::int64_t first, std::int64_t count) {
        const std::int64_t total = m_test.rowCount();
        const std::int64_t* rows = m_sorter.order() + first;
        for (std::size_t index = 0; index < m_inputs.size(); ++index) {
            if (count == total) {
                Link{m_inputs[index], branch.body.args[index]}.pass();
            } else if (branch.readsArg[index]) {
                m_sorter.gather(lane, *m_inputs[index], rows, count, *branch.body.args[index]);
            }
        }
        branch.body.steps.run(lane);
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            Tensor& result = *branch.body.outputs[index];
            if (count == total) {
                Link{&result, m_outputs[index]}.pass();
                continue;
            }
            if (first == 0) {
                RowSorter::shapeLike(lane, *m_outputs[index], result, total);
            }
            m_sorter.scatter(lane, {result.data, nullptr, m_outputs[index]->data, rows, count, result.rowBytes()});
        }
        releaseAll(lane, branch.body.leftovers);
        releaseAll(lane, branch.body.args);
    }

    const Tensor& m_test;
    std::vector<Tensor*> m_inputs;
    std::vector<Tensor*> m_outputs;
    RowSorter m_sorter;
    std::vector<Branch> m_branches;
};

} // namespace

std::unique_ptr<Step> planBatchedControl(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::BatchedWhile) {
        return std::make_unique<BatchedWhileStep>(planner, context);
    }
    return std::make_unique<BatchedCondStep>(planner, context.node);
}

} // namespace opscope
