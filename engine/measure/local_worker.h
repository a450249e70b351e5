#pragma once

#include "engine/measure/output_check.h"
#include "engine/measure/worker.h"

#include <functional>
#include <optional>

namespace opscope {

/// Measures in this process, so it cannot be stopped. This is what a worker process runs.
class LocalWorker final : public Worker {
public:
    /// `onDispatch` is that of ExecutionOptions.
    explicit LocalWorker(Workload workload, void (*onDispatch)() = nullptr);

    RoundResult measure(const RoundRequest& request, double limitNs) override;
    bool isUsable() const override { return true; }

    /// Called when a round has set up, and again when its first call has returned.
    void setStageListener(std::function<void()> listener) { m_onStageDone = std::move(listener); }

private:
    /// What the points at one set of parameter values share.
    struct Shared {
        Params params;
        std::shared_ptr<const Program> program;
        std::shared_ptr<const Inputs> inputs;
        std::optional<ReferenceOutputs> reference;
        Strategy referenceStrategy{};
    };

    void prepare(const RoundRequest& request);
    void run(const RoundRequest& request, RoundResult& result);
    void checkOutputs(const Executable& executable, Strategy strategy, RoundResult& result);

    Workload m_workload;
    std::function<void()> m_onStageDone = [] {};
    void (*m_onDispatch)();
    Shared m_shared;
};

} // namespace opscope
