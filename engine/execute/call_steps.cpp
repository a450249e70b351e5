#include "engine/execute/planner.h"
#include "engine/sweeps/function_log.h"

namespace opscope {
namespace {

/// A body that runs once and hands its outputs to its node.
class Callee {
public:
    /// It takes the node's inputs for its args.
    Callee(Planner& planner, const NodeContext& context, PlannedBlock body)
        : Callee(planner, context.node, std::move(body)) {
        m_entry = planner.linkInputs(context, m_body.args);
        m_held.insert(m_held.end(), m_body.args.begin(), m_body.args.end());
    }

    /// It has no args, or reads them where they lie.
    Callee(Planner& planner, const Node& node, PlannedBlock body)
        : m_body(std::move(body)), m_exit(planner.linkOutputs(m_body, planner.tensors(node.outputs))),
          m_held(m_body.leftovers) {}

    void run(Lane& lane) const {
        passAll(m_entry);
        m_body.steps.run(lane);
        passAll(m_exit);
        if (!m_held.empty()) {
            releaseAll(lane, m_held);
        }
    }

private:
    PlannedBlock m_body;
    Links m_entry;
    Links m_exit;
    std::vector<Tensor*> m_held;
};

/// Handing an input over costs more than a tiny op, and repays that only where the body can free or reuse its buffer.
Callee planCallee(Planner& planner, const NodeContext& context) {
    const Node& node = context.node;
    const Block& body = node.bodies[0];
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        if (context.isLastUse[index] && !planner.keepsBuffer(planner.values().type(node.inputs[index]))) {
            return {planner, context, planner.block(body, {.ownedArgs = node.inputs.size()})};
        }
    }
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        planner.setTensor(body.args[index], planner.tensor(node.inputs[index]));
    }
    return {planner, node, planner.block(body)};
}

class CallStep final : public Step {
public:
    CallStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)), m_callee(planCallee(planner, context)),
          m_tally(planner.runtime().functions().add(planner, context.node)) {}

    void run(Lane& lane) override {
        lane.count(site());
        if (lane.tracer() == nullptr || m_tally == nullptr) [[likely]] {
            m_callee.run(lane);
            return;
        }
        FunctionRun record(lane, *m_tally);
        m_callee.run(lane);
        record.count(1, 1);
    }

private:
    Callee m_callee;
    FunctionTally* m_tally;
};

class HostCallStep final : public Step {
public:
    HostCallStep(Planner& planner, const NodeContext& context)
        : Step(planner.timed(context.node.site, SpanKind::HostCall)),
          m_takesLock(context.node.loop.lock && !planner.holdsLock()),
          m_callee(
              planner, context,
              planner.closedBlock(context.node.bodies[0], {.ownedArgs = context.node.inputs.size()}, m_takesLock)) {}

    void run(Lane& lane) override {
        const Tracer::Span span(lane.tracer(), site());
        std::unique_lock lock(lane.runtime().interpreterLock(), std::defer_lock);
        if (m_takesLock) {
            lock.lock();
            lane.throwIfStopped(); // Else a stop would wait for each thread's turn with the lock.
        }
        m_callee.run(lane);
    }

private:
    bool m_takesLock;
    Callee m_callee;
};

class CondStep final : public Step {
public:
    CondStep(Planner& planner, const NodeContext& context)
        : Step(planner.counted(context.node.site)), m_test(planner.tensor(context.node.inputs[0])),
          m_then(planner, context.node, planner.block(context.node.bodies[0], {.ownedCaptures = context.lastCaptures})),
          m_else(planner, context.node,
                 planner.block(context.node.bodies[1], {.ownedCaptures = context.lastCaptures})) {}

    void run(Lane& lane) override {
        lane.count(site());
        (lane.test(m_test) ? m_then : m_else).run(lane);
    }

private:
    const Tensor& m_test;
    Callee m_then;
    Callee m_else;
};

} // namespace

std::unique_ptr<Step> planCall(Planner& planner, const NodeContext& context) {
    switch (context.node.op) {
    case OpCode::Cond:
        return std::make_unique<CondStep>(planner, context);
    case OpCode::HostCall:
        return std::make_unique<HostCallStep>(planner, context);
    default:
        return std::make_unique<CallStep>(planner, context);
    }
}

} // namespace opscope
