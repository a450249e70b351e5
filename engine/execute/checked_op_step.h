#pragma once

#include "engine/execute/planner.h"

namespace opscope {

std::vector<const TensorType*> typesOf(const std::vector<Tensor*>& tensors);

/// The inputs whose buffers the op may write its result to, if their shapes match and nothing else refers to them.
std::vector<Tensor*> findDonors(Planner& planner, const NodeContext& context);

/// A scalar on the host as a count, rounded up and held far enough from the ends of int64 to add to.
std::int64_t readCount(const Tensor& scalar);

/// An op that is checked and prepared when it runs: every time under eager, and otherwise when its shapes change.
class CheckedOpStep : public Step {
public:
    CheckedOpStep(Planner& planner, const NodeContext& context);

    void run(Lane& lane) final;

protected:
    virtual void prepare(Lane& lane, const OpCall& call) = 0;
    virtual void launch(Lane& lane, std::vector<const void*>& inputs, void* output) = 0;

    OpCall call() const { return {m_node.op, m_node.attributes, m_types, m_output.type}; }
    const Tensor& input(std::size_t index) const { return *m_inputs[index]; }

private:
    bool hasSameShapesAsBefore() const;
    void check(Lane& lane);
    std::int64_t sizeFromData(Lane& lane) const;

    const Node& m_node;
    std::vector<Tensor*> m_inputs;
    std::vector<const TensorType*> m_types;
    std::vector<const void*> m_data;
    Tensor& m_output;
    std::vector<Tensor*> m_donors;
    bool m_isPlaced;
    bool m_remembersShapes;
    SiteId m_countSite;
    /// Empty if it has to be checked again.
    std::vector<Shape> m_lastShapes;
};

} // namespace opscope
