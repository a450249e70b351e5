#include "engine/execute/carry.h"
#include "engine/execute/row_sorter.h"
#include "kernels/tensor/errors.h"

#include <algorithm>

namespace opscope {
namespace {

class BatchedWhileStep final : public Step {
public:
    BatchedWhileStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)), m_loop(context.node.loop),
          m_test(planner.block(context.node.bodies[0])),
          m_body(planner.block(context.node.bodies[1], {.ownedArgs = context.node.loop.carried})),
          m_carry(planner, context, m_body), m_outputs(planner.tensors(context.node.outputs)),
          m_sorter(planner, context.node), m_activeRows(planner.temporary({DType::Int64, {0}}, context.node.place)),
          m_finishedRows(planner.temporary({DType::Int64, {0}}, context.node.place)) {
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
            lane.throwIfStopped();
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
            if (steps == m_loop.maxSteps) {
                throw KernelError(tooManyStepsMessage(m_loop));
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
        const bool isFirst = active == total;
        const RowList finished = m_sorter.order(staying, active - staying);
        for (std::size_t index = 0; isFirst && index < m_outputs.size(); ++index) {
            RowSorter::shapeLike(lane, *m_outputs[index], *m_body.args[index], total);
        }
        if (!isFirst) {
            m_sorter.gather(lane, m_activeRows, finished, m_finishedRows);
        }
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            m_sorter.move(lane, *m_body.args[index], finished, *m_outputs[index],
                          isFirst ? finished.rows : m_finishedRows.as<std::int64_t>());
        }
        if (staying == 0) {
            return;
        }
        if (isFirst) {
            m_sorter.keepOrder(m_activeRows);
        } else {
            m_sorter.gather(lane, m_activeRows, m_sorter.order(0, staying), m_activeRows);
        }
        for (Tensor* arg : m_body.args) {
            m_sorter.gather(lane, *arg, m_sorter.order(0, staying), *arg);
        }
    }

    const LoopAttributes& m_loop;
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
          m_sorter(planner, node) {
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
        const RowList rows = m_sorter.order(first, count);
        for (std::size_t index = 0; index < m_inputs.size(); ++index) {
            if (count == total) {
                Link{m_inputs[index], branch.body.args[index]}.pass();
            } else if (branch.readsArg[index]) {
                m_sorter.gather(lane, *m_inputs[index], rows, *branch.body.args[index]);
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
            m_sorter.move(lane, result, {nullptr, count}, *m_outputs[index], rows.rows);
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
