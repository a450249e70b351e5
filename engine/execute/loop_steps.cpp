#include "engine/execute/carry.h"
#include "engine/execute/slicing.h"
#include "kernels/tensor/errors.h"

namespace opscope {
namespace {

class WhileStep final : public Step {
public:
    WhileStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)), m_loop(context.node.loop),
          m_test(planner.block(context.node.bodies[0])),
          m_body(planner.block(context.node.bodies[1], {.ownedArgs = context.node.loop.carried})),
          m_carry(planner, context, m_body) {}

    void run(Lane& lane) override {
        lane.count(site());
        m_carry.enter();
        for (std::int64_t steps = 0; passesTest(lane); ++steps) {
            if (steps == m_loop.maxSteps) {
                if (m_loop.endsAtMaxSteps) {
                    break;
                }
                throw KernelError(tooManyStepsMessage(m_loop));
            }
            lane.throwIfStopped();
            m_body.steps.run(lane);
            m_carry.advance();
            if (!m_body.leftovers.empty()) {
                releaseAll(lane, m_body.leftovers);
            }
        }
        m_carry.leave();
    }

private:
    bool passesTest(Lane& lane) const {
        m_test.steps.run(lane);
        const bool passes = lane.test(*m_test.outputs[0]);
        if (!m_test.leftovers.empty()) {
            releaseAll(lane, m_test.leftovers);
        }
        return passes;
    }

    const LoopAttributes& m_loop;
    PlannedBlock m_test;
    PlannedBlock m_body;
    Carry m_carry;
};

class ScanStep final : public Step {
public:
    ScanStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)),
          m_sliced(planner.tensors(std::span(context.node.inputs).subspan(context.node.loop.carried))),
          m_stackers(makeStackers(planner, context.node)), m_body(planner, context.node, m_sliced, m_stackers),
          m_carry(planner, context, m_body.block()),
          m_slices(planner.tensors(std::span(context.node.bodies[0].args).subspan(context.node.loop.carried))) {}

    void run(Lane& lane) override {
        lane.count(site());
        const std::int64_t count = commonRowCount(m_sliced);
        m_carry.enter();
        m_body.begin(false);
        // A slice can be carried out of the loop, so it has to keep its tensor alive.
        for (std::size_t index = 0; index < m_slices.size(); ++index) {
            m_slices[index]->owner = m_sliced[index]->owner;
        }
        for (Stacker& stacker : m_stackers) {
            stacker.begin(lane, count);
        }
        for (std::int64_t row = 0; row < count; ++row) {
            lane.throwIfStopped();
            m_body.run(lane, row);
            m_carry.advance();
            if (!m_body.block().leftovers.empty()) {
                releaseAll(lane, m_body.block().leftovers);
            }
        }
        for (Stacker& stacker : m_stackers) {
            stacker.finish(lane);
        }
        m_carry.leave();
        releaseAll(lane, m_slices);
    }

private:
    std::vector<Tensor*> m_sliced;
    Stackers m_stackers;
    SliceBody m_body;
    Carry m_carry;
    std::vector<Tensor*> m_slices;
};

} // namespace

std::unique_ptr<Step> planLoop(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::While) {
        return std::make_unique<WhileStep>(planner, context);
    }
    return std::make_unique<ScanStep>(planner, context);
}

} // namespace opscope
