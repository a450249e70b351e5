#include "engine/execute/checked_op_step.h"
#include "kernels/ops/op_table.h"
#include "kernels/tensor/errors.h"

#include <condition_variable>

namespace opscope {
namespace {

class CheckedHostStep final : public CheckedOpStep {
public:
    using CheckedOpStep::CheckedOpStep;

private:
    void prepare(Lane& /*lane*/, const OpCall& call) override { m_kernel = opDef(call.op).prepareOnHost(call); }

    void launch(Lane& lane, std::vector<const void*>& inputs, void* output) override {
        lane.launch(site(), m_kernel, inputs.data(), output);
    }

    HostKernel m_kernel;
};

/// An op whose result is its operand's memory: a view, or spin and sleep, which pass the time first.
class AliasStep final : public Step {
public:
    AliasStep(Planner& planner, const Node& node)
        : Step(node.site), m_node(node), m_inputs(planner.tensors(node.inputs)), m_types(typesOf(m_inputs)),
          m_output(planner.tensor(node.outputs[0])),
          m_checksShapes(planner.isPerOp() || !hasKnownShapes(node, planner.values())) {
        if (opDef(node.op).kind == OpKind::Delay) {
            planner.timed(node.site, node.op == OpCode::Sleep ? SpanKind::Sleep : SpanKind::Kernel);
            m_delay = opDef(node.op).prepareOnHost({node.op, node.attributes, m_types, m_output.type});
        } else if (opDef(node.op).isDrawable()) {
            planner.counted(node.site);
        }
    }

    void run(Lane& lane) override {
        if (m_checksShapes) {
            if (m_inputs[0]->rowStarts) {
                throw KernelError("its input is ragged: the slices of a map gave results of different lengths, which "
                                  "can only be an output of the workload or go into another map");
            }
            m_output.type = inferType(opDef(m_node.op), m_node.attributes, m_types);
        }
        if (m_node.op == OpCode::Spin) {
            lane.launch(site(), m_delay, nullptr, nullptr);
        } else if (m_node.op == OpCode::Sleep) {
            const Tracer::Span span(lane.tracer(), site());
            sleep(lane);
        } else {
            lane.count(site());
        }
        m_output.data = m_inputs[0]->data;
        if (m_node.op != OpCode::BatchShape) { // That one has no elements to keep alive.
            m_output.owner = m_inputs[0]->owner;
        }
    }

private:
    void sleep(const Lane& lane) const {
        if (!lane.stopToken().stop_possible()) {
            m_delay(nullptr, nullptr);
            return;
        }
        std::mutex mutex;
        std::unique_lock lock(mutex);
        const std::chrono::duration<double, std::micro> duration(m_node.attributes.microseconds);
        std::condition_variable_any().wait_for(lock, lane.stopToken(), duration, [] { return false; });
        lane.throwIfStopped();
    }

    const Node& m_node;
    std::vector<Tensor*> m_inputs;
    std::vector<const TensorType*> m_types;
    Tensor& m_output;
    bool m_checksShapes;
    HostKernel m_delay;
};

bool isAlias(const Node& node) {
    const OpKind kind = opDef(node.op).kind;
    return kind == OpKind::View || kind == OpKind::Delay;
}

} // namespace

bool canPlaceOutput(const Planner& planner, const Node& node) {
    return !planner.isPerOp() && opDef(node.op).prepareOnHost != nullptr && !isAlias(node) &&
           node.inputs.size() <= PlannedOp::kMostInputs && hasKnownShapes(node, planner.values());
}

PlannedOp planKnownOp(Planner& planner, const NodeContext& context) {
    const Node& node = context.node;
    Tensor& output = planner.tensor(node.outputs[0]);
    PlannedOp op{.output = &output, .bytes = output.type.bytes(), .donors = findDonors(planner, context)};
    if (context.isPlaced) {
        op.memory = PlannedOp::Memory::Placed;
    } else if (!op.donors.empty()) {
        op.memory = PlannedOp::Memory::Donated;
    }
    std::array<const TensorType*, PlannedOp::kMostInputs> types{};
    op.inputs.fill(&output);
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        op.inputs[index] = &planner.tensor(node.inputs[index]);
        types[index] = &op.inputs[index]->type;
    }
    op.kernel = opDef(node.op).prepareOnHost(
        {node.op, node.attributes, std::span(types).first(node.inputs.size()), output.type});
    return op;
}

std::unique_ptr<Step> planOp(Planner& planner, const NodeContext& context) {
    if (isAlias(context.node)) {
        return std::make_unique<AliasStep>(planner, context.node);
    }
    if (context.node.place != Place::Host) {
        return planDeviceOp(planner, context);
    }
    return std::make_unique<CheckedHostStep>(planner, context);
}

} // namespace opscope
