#include "engine/devices/device.h"
#include "engine/execute/planner.h"
#include "kernels/host/row_moves.h"
#include "kernels/ops/op_table.h"
#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr std::size_t kMostPlannedInputs = 3;

std::vector<const TensorType*> typesOf(const std::vector<Tensor*>& tensors) {
    std::vector<const TensorType*> types;
    types.reserve(tensors.size());
    for (const Tensor* tensor : tensors) {
        types.push_back(&tensor->type);
    }
    return types;
}

/// The inputs whose buffers the op may write its result to, if their shapes match and nothing else refers to them.
std::vector<Tensor*> findDonors(Planner& planner, const NodeContext& context) {
    const Node& node = context.node;
    const TensorType& output = planner.values().type(node.outputs[0]);
    const OpKind kind = opDef(node.op).kind;
    std::vector<Tensor*> donors;
    if (planner.isPerOp() || planner.keepsBuffer(output) || node.op == OpCode::Cast) {
        return donors;
    }
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
        const bool allowsIt = kind == OpKind::Pointwise || (kind == OpKind::Update && index == 0);
        const TensorType& input = planner.values().type(node.inputs[index]);
        if (allowsIt && context.isLastUse[index] && input.dtype == output.dtype && input.rank() == output.rank()) {
            donors.push_back(&planner.tensor(node.inputs[index]));
        }
    }
    return donors;
}

void provideOutput(Lane& lane, Tensor& output, std::int64_t bytes, const std::vector<Tensor*>& donors) {
    for (Tensor* donor : donors) {
        if (donor->owner.isOnlyOwner() && sameShape(donor->type.shape, output.type.shape)) {
            output.data = donor->data;
            output.owner = std::move(donor->owner);
            return;
        }
    }
    lane.provide(output, bytes);
}

/// An op whose shapes were known when it was planned.
class PlannedOpStep final : public Step {
public:
    PlannedOpStep(Planner& planner, const NodeContext& context)
        : Step(planner.timed(context.node.site)), m_output(planner.tensor(context.node.outputs[0])),
          m_bytes(m_output.type.bytes()), m_isPlaced(context.isPlaced), m_donors(findDonors(planner, context)) {
        const Node& node = context.node;
        std::array<const TensorType*, kMostPlannedInputs> types{};
        m_inputs.fill(&m_output);
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            m_inputs[index] = &planner.tensor(node.inputs[index]);
            types[index] = &m_inputs[index]->type;
        }
        m_kernel = planner.context().runtime.device().prepare(
            {node.op, node.attributes, std::span(types).first(node.inputs.size()), m_output.type});
    }

    void run(Lane& lane) override {
        const std::array<const void*, kMostPlannedInputs> data{m_inputs[0]->data, m_inputs[1]->data, m_inputs[2]->data};
        if (!m_isPlaced && m_donors.empty()) {
            lane.provide(m_output, m_bytes);
        } else if (!m_isPlaced) {
            provideOutput(lane, m_output, m_bytes, m_donors);
        }
        lane.launch(site(), m_kernel, data.data(), m_output.data);
    }

private:
    std::array<const Tensor*, kMostPlannedInputs> m_inputs{};
    Tensor& m_output;
    std::int64_t m_bytes;
    bool m_isPlaced;
    std::vector<Tensor*> m_donors;
    HostKernel m_kernel;
};

/// A scalar as a count, rounded up and held far enough from the ends of int64 to add to.
std::int64_t readCount(const Tensor& scalar) {
    constexpr double kLimit = 1e18;
    return visitDType(scalar.type.dtype, [&](auto zero) {
        const auto value = static_cast<double>(*scalar.as<decltype(zero)>());
        return static_cast<std::int64_t>(std::isnan(value) ? 0 : std::ceil(std::clamp(value, -kLimit, kLimit)));
    });
}

/// An op that is checked and prepared when it runs: every time under eager, and otherwise when its shapes change.
class CheckedOpStep final : public Step {
public:
    CheckedOpStep(Planner& planner, const NodeContext& context)
        : Step(planner.timed(context.node.site)), m_node(context.node), m_inputs(planner.tensors(m_node.inputs)),
          m_types(typesOf(m_inputs)), m_data(m_inputs.size()), m_output(planner.tensor(m_node.outputs[0])),
          m_donors(findDonors(planner, context)), m_remembersShapes(!planner.isPerOp()),
          m_countSite(m_node.op == OpCode::Mask ? planner.helperKernel(site(), "count") : site()) {}

    void run(Lane& lane) override {
        for (std::size_t index = 0; index < m_inputs.size(); ++index) {
            m_data[index] = m_inputs[index]->data;
        }
        if (!hasSameShapesAsBefore()) {
            prepare(lane);
        }
        provideOutput(lane, m_output, m_output.type.bytes(), m_donors);
        lane.launch(site(), m_kernel, m_data.data(), m_output.data);
    }

private:
    bool hasSameShapesAsBefore() const {
        return !m_lastShapes.empty() && std::ranges::equal(m_lastShapes, m_types, sameShape, {}, &TensorType::shape);
    }

    void prepare(Lane& lane) {
        m_lastShapes.clear();
        m_output.type = inferType(opDef(m_node.op), m_node.attributes, m_types);
        const bool dependsOnData = !m_output.type.shape.isKnown();
        if (dependsOnData) {
            m_output.type.shape[m_node.attributes.axis] = Dim{lane.decide(sizeFromData(lane))};
            checkElementCount(m_output.type.shape);
        }
        m_kernel = lane.runtime().device().prepare({m_node.op, m_node.attributes, m_types, m_output.type});
        if (m_remembersShapes && !dependsOnData) {
            for (const TensorType* type : m_types) {
                m_lastShapes.push_back(type->shape);
            }
        }
    }

    std::int64_t sizeFromData(Lane& lane) const {
        if (m_node.op == OpCode::Arange) {
            return std::max<std::int64_t>(readCount(*m_inputs[0]), 0);
        }
        const std::int64_t rows = m_inputs[0]->type.shape.size(m_node.attributes.axis);
        if (m_node.op == OpCode::Slice) {
            return sliceLength(rows, readCount(*m_inputs[1]), readCount(*m_inputs[2]));
        }
        std::int64_t kept = 0;
        lane.launch(m_countSite, [&] { kept = host::countTrue(m_inputs[1]->as<std::uint8_t>(), rows); });
        return kept;
    }

    const Node& m_node;
    std::vector<Tensor*> m_inputs;
    std::vector<const TensorType*> m_types;
    std::vector<const void*> m_data;
    Tensor& m_output;
    std::vector<Tensor*> m_donors;
    bool m_remembersShapes;
    SiteId m_countSite;
    std::vector<Shape> m_lastShapes;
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
            m_delay(nullptr, nullptr);
        } else {
            lane.count(site());
        }
        m_output.data = m_inputs[0]->data;
        if (m_node.op != OpCode::BatchShape) { // That one has no elements to keep alive.
            m_output.owner = m_inputs[0]->owner;
        }
    }

private:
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
           node.inputs.size() <= kMostPlannedInputs && hasKnownShapes(node, planner.values());
}

std::unique_ptr<Step> planOp(Planner& planner, const NodeContext& context) {
    if (isAlias(context.node)) {
        return std::make_unique<AliasStep>(planner, context.node);
    }
    if (canPlaceOutput(planner, context.node)) {
        return std::make_unique<PlannedOpStep>(planner, context);
    }
    return std::make_unique<CheckedOpStep>(planner, context);
}

} // namespace opscope
