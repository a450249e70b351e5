#include "engine/execute/planner.h"

#include <algorithm>

// Loops and branches in a captured graph. The host walks each body once, and the device repeats or skips what was
// queued, so values cannot change hands by pointer: they are copied to places that stay put.
namespace opscope {
namespace {

bool overlap(const Tensor& a, const Tensor& b) {
    const auto start = [](const Tensor& tensor) { return reinterpret_cast<std::intptr_t>(tensor.data); };
    return start(a) < start(b) + b.type.bytes() && start(b) < start(a) + a.type.bytes();
}

class CapturedControl : public Step {
protected:
    CapturedControl(Planner& planner, const Node& node)
        : Step(planner.counted(node.site)), m_copySite(planner.helperKernel(node.site, "copy", node.place)),
          m_testSite(planner.helperKernel(node.site, "set_condition", node.place)),
          m_outputs(planner.tensors(node.outputs)) {}

    DeviceQueue& queue() const { return *m_copySite.queue; }
    GraphCapture& capture() const { return *queue().accelerator().graphCapture(); }
    WorkLabel testLabel() const { return queue().label(m_testSite.kernel); }
    const std::vector<Tensor*>& outputs() const { return m_outputs; }

    void copy(Lane& lane, const Tensor& to, const Tensor& from) const {
        if (to.data != from.data) {
            m_copySite.copy(lane, to.data, from.data, to.type.bytes());
        }
    }

    void provideOutputs(Lane& lane) const {
        for (Tensor* output : m_outputs) {
            lane.provide(*output, output->type.bytes());
        }
    }

    void copyToOutputs(Lane& lane, const std::vector<Tensor*>& values) const {
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            copy(lane, *m_outputs[index], *values[index]);
        }
    }

private:
    KernelSite m_copySite;
    KernelSite m_testSite;
    std::vector<Tensor*> m_outputs;
};

class CapturedWhileStep final : public CapturedControl {
public:
    CapturedWhileStep(Planner& planner, const Node& node)
        : CapturedControl(planner, node), m_loop(node.loop), m_inputs(planner.tensors(node.inputs)),
          m_test(planner.block(node.bodies[0])), m_body(planner.block(node.bodies[1])),
          m_flag(planner.temporary({DType::Bool, {}}, node.place)),
          m_steps(planner.temporary({DType::Int64, {}}, node.place)) {}

    /// The carried values live in the node's outputs throughout.
    void run(Lane& lane) override {
        provideOutputs(lane);
        copyToOutputs(lane, m_inputs);
        for (std::size_t index = 0; index < m_inputs.size(); ++index) {
            m_body.args[index]->data = outputs()[index]->data;
        }
        lane.provide(m_flag, m_flag.type.bytes());
        lane.provide(m_steps, m_steps.type.bytes());
        queueTest(lane);
        const CapturedLoop loop{m_flag.data, m_steps.data, m_loop.maxSteps, queue().faultWord(),
                                queue().faultCode({{site(), tooManyStepsMessage(m_loop)}})};
        capture().captureWhile(testLabel(), loop, [&] {
            m_body.steps.run(lane);
            advance(lane);
            releaseAll(lane, m_body.leftovers);
            queueTest(lane);
        });
        queue().expectFaults(true);
    }

private:
    void queueTest(Lane& lane) const {
        m_test.steps.run(lane);
        copy(lane, m_flag, *m_test.outputs[0]);
        releaseAll(lane, m_test.leftovers);
    }

    /// A next value that lies in another carried value has to be set aside before that one is replaced.
    void advance(Lane& lane) const {
        std::vector<Tensor*> next = m_body.outputs;
        std::deque<Tensor> aside;
        for (std::size_t index = 0; index < next.size(); ++index) {
            const Tensor& value = *next[index];
            const auto holdsIt = [&](const Tensor* carried) { return overlap(value, *carried); };
            if (value.data != outputs()[index]->data && std::ranges::any_of(outputs(), holdsIt)) {
                next[index] = &aside.emplace_back(Tensor{.type = value.type, .place = value.place});
                lane.provide(*next[index], value.type.bytes());
                copy(lane, *next[index], value);
            }
        }
        copyToOutputs(lane, next);
    }

    const LoopAttributes& m_loop;
    std::vector<Tensor*> m_inputs;
    PlannedBlock m_test;
    PlannedBlock m_body;
    Tensor& m_flag;
    Tensor& m_steps;
};

class CapturedCondStep final : public CapturedControl {
public:
    CapturedCondStep(Planner& planner, const Node& node)
        : CapturedControl(planner, node), m_test(planner.tensor(node.inputs[0])), m_then(planner.block(node.bodies[0])),
          m_else(planner.block(node.bodies[1])) {}

    void run(Lane& lane) override {
        provideOutputs(lane);
        for (const PlannedBlock* branch : {&m_then, &m_else}) {
            capture().captureIf(testLabel(), m_test.data, branch == &m_then, [&] {
                branch->steps.run(lane);
                copyToOutputs(lane, branch->outputs);
                releaseAll(lane, branch->leftovers);
            });
        }
    }

private:
    const Tensor& m_test;
    PlannedBlock m_then;
    PlannedBlock m_else;
};

} // namespace

std::unique_ptr<Step> planCapturedControl(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::While) {
        return std::make_unique<CapturedWhileStep>(planner, context.node);
    }
    return std::make_unique<CapturedCondStep>(planner, context.node);
}

} // namespace opscope
