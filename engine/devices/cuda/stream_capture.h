#pragma once

#include "engine/devices/cuda/modules.h"

namespace opscope::cuda {

/// Turns the work that is sent to a queue into a CUDA graph.
class StreamCapture final : public GraphCapture {
public:
    /// Its graphs share the queue, and so may outlive the device.
    StreamCapture(std::shared_ptr<Queue> queue, Modules& modules) : m_queue(std::move(queue)), m_modules(modules) {}

    std::unique_ptr<CapturedGraph> capture(const std::function<void()>& queueWork) override;
    std::string whyNoConditionalNodes() const override { return conditionKernels().problem; }
    void captureWhile(const WorkLabel& label, const CapturedLoop& loop,
                      const std::function<void()>& queueBody) override;
    void captureIf(const WorkLabel& label, const void* flag, bool wanted,
                   const std::function<void()>& queueBody) override;

private:
    struct ConditionKernels {
        CUfunction loop = nullptr;
        CUfunction branch = nullptr;
        std::string problem;
    };

    /// Loads them on first use.
    const ConditionKernels& conditionKernels() const;
    CUgraphConditionalHandle makeCondition() const;
    /// Appends a conditional node to the graph in capture, and returns its body.
    CUgraph addConditionalNode(CUgraphConditionalHandle condition, CUgraphConditionalNodeType type) const;
    void captureBody(CUgraph body, const std::function<void()>& queueBody);
    CUresult endCapture(CUgraph& graph);

    std::shared_ptr<Queue> m_queue;
    Modules& m_modules;
    mutable std::optional<ConditionKernels> m_conditionKernels;
    bool m_isBodySpoilt = false;
};

} // namespace opscope::cuda
