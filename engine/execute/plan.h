#pragma once

#include "engine/execute/planner.h"

namespace opscope {

/// A block made ready to run on the caller's lane. The block, its values and the inputs have to outlive it.
class Plan {
public:
    Plan(PlanContext context, const Block& root, Dispatch dispatch, const std::vector<void*>& inputs)
        : m_context(std::move(context)), m_lane(m_context.runtime.lane(0)),
          m_root(Planner(m_context, dispatch).block(root)) {
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            m_root.args[index]->data = inputs[index];
        }
    }

    void run() const {
        if (!m_root.leftovers.empty()) {
            releaseAll(m_lane, m_root.leftovers);
        }
        m_root.steps.run(m_lane);
    }

    const std::vector<Tensor*>& outputs() const { return m_root.outputs; }
    const PlanContext& context() const { return m_context; }

private:
    PlanContext m_context;
    Lane& m_lane;
    PlannedBlock m_root;
};

} // namespace opscope
