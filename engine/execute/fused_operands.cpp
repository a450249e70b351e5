#include "engine/execute/fused_operands.h"

#include "engine/execute/slicing.h"

#include <algorithm>

namespace opscope {

FusedOperands::FusedOperands(Planner& planner, const Node& node)
    : m_node(node), m_values(planner.values()), m_outputs(planner.tensors(node.outputs)),
      m_hasKnownSizes(hasKnownShapes(node, m_values)) {
    forEachOperand(node, [&](ValueId value) { m_operandValues.push_back(value); });
    m_operands = planner.tensors(m_operandValues);
}

std::int64_t FusedOperands::takeUpSizes() {
    m_outputBytes.clear();
    for (std::size_t index = 0; index < m_outputs.size(); ++index) {
        m_outputs[index]->type = resolve(m_values.type(m_node.outputs[index]));
        m_outputBytes.push_back(m_outputs[index]->type.bytes());
    }
    const int rowRank = m_node.attributes.batchRank;
    if (rowRank == 0) {
        return 1;
    }
    commonRowCount(std::span(m_operands).first(m_node.inputs.size()));
    return m_operands[0]->type.shape.count(0, rowRank);
}

/// A size that depends on data is that of an operand's axis with the same symbol.
std::int64_t FusedOperands::sizeOf(Dim dim) const {
    for (std::size_t index = 0; !dim.isKnown() && index < m_operands.size(); ++index) {
        const Shape& declared = m_values.shape(m_operandValues[index]);
        const Dim* found = std::ranges::find(declared, dim.symbol, &Dim::symbol);
        if (found != declared.end()) {
            return m_operands[index]->type.shape.size(static_cast<int>(found - declared.begin()));
        }
    }
    return dim.size;
}

TensorType FusedOperands::resolve(TensorType type) const {
    for (int axis = 0; axis < type.rank(); ++axis) {
        type.shape[axis] = Dim{sizeOf(type.shape[axis])};
    }
    return type;
}

} // namespace opscope
