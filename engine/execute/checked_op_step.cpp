#include "engine/execute/checked_op_step.h"

#include "kernels/host/row_moves.h"
#include "kernels/ops/op_table.h"
#include "kernels/ops/shape_rules.h"

#include <algorithm>
#include <cmath>

namespace opscope {

std::vector<const TensorType*> typesOf(const std::vector<Tensor*>& tensors) {
    std::vector<const TensorType*> types;
    types.reserve(tensors.size());
    for (const Tensor* tensor : tensors) {
        types.push_back(&tensor->type);
    }
    return types;
}

std::vector<Tensor*> findDonors(Planner& planner, const NodeContext& context) {
    const Node& node = context.node;
    const TensorType& output = planner.values().type(node.outputs[0]);
    const OpKind kind = opDef(node.op).kind;
    std::vector<Tensor*> donors;
    // Even eager dispatch updates in place, or a loop that fills a tensor would take the square of its size.
    if ((planner.isPerOp() && kind != OpKind::Update) || planner.keepsBuffer(output) || node.op == OpCode::Cast) {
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

std::int64_t readCount(const Tensor& scalar) {
    constexpr double kLimit = 1e18;
    return visitDType(scalar.type.dtype, [&](auto zero) {
        const auto value = static_cast<double>(*scalar.as<decltype(zero)>());
        return static_cast<std::int64_t>(std::isnan(value) ? 0 : std::ceil(std::clamp(value, -kLimit, kLimit)));
    });
}

CheckedOpStep::CheckedOpStep(Planner& planner, const NodeContext& context)
    : Step(planner.timed(context.node.site)), m_node(context.node), m_inputs(planner.tensors(m_node.inputs)),
      m_types(typesOf(m_inputs)), m_data(m_inputs.size()), m_output(planner.tensor(m_node.outputs[0])),
      m_donors(findDonors(planner, context)), m_isPlaced(context.isPlaced),
      m_remembersShapes(!planner.isPerOp() && opDef(m_node.op).kind != OpKind::Selection),
      m_countSite(m_node.op == OpCode::Mask ? planner.helperKernel(site(), "count", Place::Host).kernel : site()) {}

void CheckedOpStep::run(Lane& lane) {
    for (std::size_t index = 0; index < m_inputs.size(); ++index) {
        m_data[index] = m_inputs[index]->data;
    }
    if (!hasSameShapesAsBefore()) {
        check(lane);
    }
    if (!m_isPlaced) {
        provideOutput(lane, m_output, m_output.type.bytes(), m_donors);
    }
    launch(lane, m_data, m_output.data);
}

bool CheckedOpStep::hasSameShapesAsBefore() const {
    return !m_lastShapes.empty() && std::ranges::equal(m_lastShapes, m_types, sameShape, {}, &TensorType::shape);
}

void CheckedOpStep::check(Lane& lane) {
    m_lastShapes.clear();
    m_output.type = inferType(opDef(m_node.op), m_node.attributes, m_types);
    const bool dependsOnData = !m_output.type.shape.isKnown();
    if (dependsOnData) {
        m_output.type.shape[m_node.attributes.axis] = Dim{lane.decide(sizeFromData(lane))};
        checkElementCount(m_output.type.shape);
    }
    prepare(lane, call());
    if (m_remembersShapes && !dependsOnData) {
        std::ranges::transform(m_types, std::back_inserter(m_lastShapes), &TensorType::shape);
    }
}

/// Placement keeps the operands that are read here on the host.
std::int64_t CheckedOpStep::sizeFromData(Lane& lane) const {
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

} // namespace opscope
