#include "engine/measure/local_worker.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/measure/sampler.h"
#include "engine/measure/units.h"
#include "kernels/host/threads.h"

#include <fmt/core.h>

#include <chrono>

namespace opscope {
namespace {

double clockNs() {
    // From a recent origin, a double keeps every nanosecond.
    static const auto kOrigin = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - kOrigin).count();
}

class ExecutableSubject final : public Subject {
public:
    explicit ExecutableSubject(Executable& executable) : m_executable(executable) {}

    void call(std::int64_t times) override { m_executable.call(times); }
    void callWithEmptyKernels(std::int64_t times) override { m_executable.callWithEmptyKernels(times); }
    bool recordBranches() override { return m_executable.recordBranches(); }
    CallTrace traceCall() override { return m_executable.traceCall(); }
    double nowNs() override { return clockNs(); }
    ResourceUsage usage() override { return resourceUsage(); }

private:
    Executable& m_executable;
};

} // namespace

LocalWorker::LocalWorker(Workload workload, void (*onDispatch)())
    : m_workload(std::move(workload)), m_onDispatch(onDispatch) {}

RoundResult LocalWorker::measure(const RoundRequest& request, double /*limitNs*/) {
    const double startNs = clockNs();
    RoundResult result;
    try {
        run(request, result);
    } catch (const Unavailable& error) {
        result = {PointStatus::Skipped, error.what(), error.node()};
    } catch (const Error& error) {
        result = {PointStatus::Failed, error.what(), error.node()};
    } catch (const std::bad_alloc&) {
        result = {PointStatus::Skipped, "the machine has too little memory"};
    } catch (const std::exception& error) {
        result = {PointStatus::Failed, fmt::format("internal error: {}", error.what())};
    }
    result.holdsReference = m_shared.reference.has_value();
    result.elapsedNs = clockNs() - startNs;
    return result;
}

void LocalWorker::prepare(const RoundRequest& request) {
    if (m_shared.inputs && m_shared.params == request.params) {
        return;
    }
    // The old inputs go first, so that two sets are never in memory at once.
    m_shared = {request.params};
    m_shared.program = lower(m_workload, request.params);
    m_shared.inputs = makeInputs(*m_shared.program, request.memoryCapBytes);
}

void LocalWorker::run(const RoundRequest& request, RoundResult& result) {
    const host::ThreadLimit threads(request.threads);
    prepare(request);

    const double setupStartNs = clockNs();
    Executable executable(m_shared.program, m_shared.inputs,
                          {.strategy = request.strategy,
                           .device = request.device,
                           .memoryCapBytes = request.memoryCapBytes,
                           .onDispatch = m_onDispatch,
                           .isMeasured = true});
    result.setupNs = clockNs() - setupStartNs;
    result.compiledKernels = executable.compiledKernels();
    result.cachedKernels = executable.cachedKernels();

    m_onStageDone();
    const double callStartNs = clockNs();
    const double deadlineNs = callStartNs + request.budgetNs;
    executable.call();
    const double firstCallNs = clockNs() - callStartNs;
    m_onStageDone();
    if (request.checksOutputs) {
        checkOutputs(executable, request.strategy, result);
    }
    if (result.status != PointStatus::Ok || !request.takesSamples) {
        return;
    }
    const double leftNs = deadlineNs - clockNs();
    if (request.overheadMethod == OverheadMethod::Undecided && firstCallNs > leftNs) {
        result.status = PointStatus::Timeout;
        result.reason = fmt::format("the first call took {}, and the time budget of {} has no room to time another; "
                                    "raise --budget",
                                    formatDuration(firstCallNs), formatDuration(request.budgetNs));
        return;
    }
    ExecutableSubject subject(executable);
    result.timings = sampleRound(subject, firstCallNs, leftNs, request.overheadMethod);
}

void LocalWorker::checkOutputs(const Executable& executable, Strategy strategy, RoundResult& result) {
    const std::vector<OutputView> outputs = executable.outputs();
    if (!m_shared.reference) {
        m_shared.reference.emplace(outputs, viewInputs(*m_shared.inputs));
        m_shared.referenceStrategy = strategy;
        return;
    }
    result.checkedAgainst = strategyName(m_shared.referenceStrategy);
    if (const std::optional<OutputDifference> difference = m_shared.reference->compare(outputs)) {
        result.status = PointStatus::Mismatch;
        result.reason = fmt::format("compared with {}, {}", result.checkedAgainst, difference->text);
        if (const std::string how = howRoundingCouldExplain(*difference, m_workload); !how.empty()) {
            result.reason += fmt::format("; rounding alone could explain it, as {} (--no-check times it anyway)", how);
        }
    }
}

} // namespace opscope
