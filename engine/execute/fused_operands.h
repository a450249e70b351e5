#pragma once

#include "engine/execute/planner.h"

namespace opscope {

/// The inputs, captures and outputs of a Fused node, in that order, and the sizes that they have now.
class FusedOperands {
public:
    FusedOperands(Planner& planner, const Node& node);

    std::size_t count() const { return m_operands.size() + m_outputs.size(); }
    bool hasKnownSizes() const { return m_hasKnownSizes; }

    /// Gives the outputs their shapes, and returns the number of rows.
    std::int64_t takeUpSizes();
    std::int64_t sizeOf(Dim dim) const;
    TensorType resolve(TensorType type) const;

    /// Gives the outputs their memory, and lists where all lie.
    void provide(Lane& lane, void** buffers) const {
        for (const Tensor* operand : m_operands) {
            *buffers++ = operand->data;
        }
        for (std::size_t index = 0; index < m_outputs.size(); ++index) {
            lane.provide(*m_outputs[index], m_outputBytes[index]);
            *buffers++ = m_outputs[index]->data;
        }
    }

private:
    const Node& m_node;
    const ValueTable& m_values;
    ValueIds m_operandValues;
    std::vector<Tensor*> m_operands;
    std::vector<Tensor*> m_outputs;
    std::vector<std::int64_t> m_outputBytes;
    bool m_hasKnownSizes;
};

} // namespace opscope
