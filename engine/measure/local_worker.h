#pragma once

#include "engine/measure/output_check.h"
#include "engine/measure/script_rounds.h"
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
    bool isUsable() const override { return !m_hasLostDevice; }

    /// Called when a round has set up, when its first call has returned, and when it has its samples. Each time it gets
    /// what the next stage may take beyond its limit, such as for a driver that compiles in the first call.
    void setStageListener(std::function<void(double allowanceNs)> listener) { m_onStageDone = std::move(listener); }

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
    void runScript(const RoundRequest& request, RoundResult& result);
    double callFirst(Executable& executable, bool usesAccelerator, const RoundRequest& request,
                     RoundResult& result) const;
    void checkOutputs(const Executable& executable, Strategy strategy, bool isHostOnly, RoundResult& result);
    void compareOutputs(std::span<const OutputView> outputs, bool shufflesDiffer, std::string_view where,
                        RoundResult& result) const;

    Workload m_workload;
    void (*m_onDispatch)();
    std::function<void(double)> m_onStageDone = [](double /*allowanceNs*/) {};
    Shared m_shared;
    ScriptRounds m_scripts;
    bool m_hasLostDevice = false;
};

} // namespace opscope
