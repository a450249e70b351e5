#include "engine/measure/local_worker.h"

#include "engine/check/lower.h"
#include "engine/check/program.h"
#include "engine/devices/accelerator.h"
#include "engine/devices/host_device.h"
#include "engine/measure/device_survey.h"
#include "engine/measure/placement_log.h"
#include "engine/measure/sampler.h"
#include "engine/measure/traced_timeline.h"
#include "engine/measure/units.h"
#include "engine/measure/yardstick.h"
#include "kernels/host/pool_use.h"
#include "kernels/host/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace opscope {
namespace {

/// Several times what PoCL takes to compile a kernel at its first launch.
constexpr double kFirstLaunchNs = 3e9;
constexpr double kAllFirstLaunchesNs = 120e9;
constexpr std::size_t kMostLaneEvents = 6000;
/// Many times what it takes to set room aside for an event, and to go over it afterwards.
constexpr double kEventNs = 10e3;

double clockNs() {
    // From a recent origin, a double keeps every nanosecond.
    static const auto kOrigin = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - kOrigin).count();
}

double timeCall(Executable& executable) {
    const double startNs = clockNs();
    executable.call();
    return clockNs() - startNs;
}

std::shared_ptr<const Program> withoutPins(const Program& pinned) {
    auto program = std::make_shared<Program>(pinned);
    for (std::size_t index = 0; index < program->sites.size(); ++index) {
        program->sites[static_cast<SiteId>(index)].requestedDevice.clear();
    }
    return program;
}

class ExecutableSubject final : public Subject {
public:
    ExecutableSubject(Executable& executable, std::size_t timelineEvents)
        : m_executable(executable), m_timelineEvents(timelineEvents) {}

    void call(std::int64_t times) override { m_executable.call(times); }
    void callWithEmptyKernels(std::int64_t times) override { m_executable.callWithEmptyKernels(times); }
    bool recordBranches() override { return m_executable.recordBranches(); }
    CallTrace traceCall() override { return m_executable.traceCall(); }
    CallTrace traceCallWithEvents() override {
        return m_executable.traceCall(std::max(kMostLaneEvents, m_timelineEvents));
    }
    bool keepsTimeline() const override { return m_timelineEvents > 0; }
    std::optional<double> timeYardstick() override { return timeYardstickNs(); }
    double nowNs() override { return clockNs(); }
    ResourceUsage usage() override { return resourceUsage(); }

private:
    Executable& m_executable;
    std::size_t m_timelineEvents;
};

/// The time that this takes is not the point's, so it is taken off the round's.
void record(Executable& executable, std::size_t timelineEvents, RoundResult& result) {
    const double startNs = clockNs();
    if (const CallTrace call = std::exchange(result.timings.recordedCall, {}); timelineEvents > 0) {
        result.recording.timeline = pack(timelineOf(call, timelineEvents));
    }
    capStageEvents(result.timings.trace.pipeline, kMostLaneEvents);
    result.recording.code = executable.code();
    result.elapsedNs -= clockNs() - startNs;
}

} // namespace

LocalWorker::LocalWorker(Workload workload, void (*onDispatch)())
    : m_workload(std::move(workload)), m_onDispatch(onDispatch) {}

RoundResult LocalWorker::measure(const RoundRequest& request, double /*limitNs*/) {
    const double startNs = clockNs();
    RoundResult result;
    // Where its ops went is most worth knowing about a point that went wrong.
    const auto fail = [&](RoundResult failure) {
        failure.placementLog = std::move(result.placementLog);
        result = std::move(failure);
    };
    try {
        request.script.series.empty() ? run(request, result) : runScript(request, result);
    } catch (const Unavailable& error) {
        fail({PointStatus::Skipped, error.what(), error.node()});
    } catch (const DeviceLost& error) {
        fail({PointStatus::Failed, error.what(), error.node()});
        m_hasLostDevice = true;
    } catch (const Error& error) {
        fail({PointStatus::Failed, error.what(), error.node()});
    } catch (const std::bad_alloc&) {
        fail({PointStatus::Skipped, "the machine has too little memory"});
    } catch (const std::exception& error) {
        fail({PointStatus::Failed, fmt::format("internal error: {}", error.what())});
    }
    result.isDeviceLost = m_hasLostDevice;
    result.holdsReference = m_shared.reference && !m_hasLostDevice;
    result.elapsedNs += clockNs() - startNs;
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

    const std::shared_ptr<const Program> program =
        request.takesSamples ? m_shared.program : withoutPins(*m_shared.program);
    const bool usesAccelerator = request.device != kHostDeviceName || pinsToAccelerator(*program);

    const double setupStartNs = clockNs();
    Executable executable(program, m_shared.inputs,
                          {.strategy = request.strategy,
                           .device = request.device,
                           .memoryCapBytes = request.memoryCapBytes,
                           .onDispatch = m_onDispatch,
                           .startsOnHost = request.startsOnHost,
                           .isPlacementStrict = request.isPlacementStrict,
                           .isMeasured = true});
    result.setupNs = clockNs() - setupStartNs;
    if (request.logsPlacement) {
        result.placementLog = placementLog(executable.placement());
    }
    // Making the inputs may have used the pool, and the yardstick is to follow only the calls.
    host::takePoolUse();
    const double firstCallNs = callFirst(executable, usesAccelerator, request, result);
    const double deadlineNs = clockNs() - firstCallNs + request.budgetNs;
    result.compiledKernels = executable.compiledKernels();
    result.cachedKernels = executable.cachedKernels();

    if (request.checksOutputs) {
        checkOutputs(executable, request.strategy, !usesAccelerator, result);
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
    ExecutableSubject subject(executable, request.timelineEvents);
    result.timings = sampleRound(subject, firstCallNs, leftNs, request.overheadMethod);
    if (request.overheadMethod == OverheadMethod::Undecided) {
        m_onStageDone(0);
        record(executable, request.timelineEvents, result);
    }
}

void LocalWorker::runScript(const RoundRequest& request, RoundResult& result) {
    const double startNs = clockNs();
    m_onStageDone(ScriptRounds::longestRoundNs(request.budgetNs));
    prepare(request);
    const auto check = [&](std::span<const OutputView> outputs) {
        if (m_shared.reference) {
            compareOutputs(outputs, true, "", result);
        } else {
            result.checkNote = "no strategy of Opscope's gave outputs to compare with in the time budget";
        }
    };
    const double spentNs = m_scripts.measure(request, *m_shared.program, check, result);
    // Starting Python and making its inputs are no part of the round.
    result.elapsedNs = result.setupNs + spentNs - (clockNs() - startNs);
}

/// Drivers compile or load a kernel at its first launch, so what a first call takes more than a second is set-up.
double LocalWorker::callFirst(Executable& executable, bool usesAccelerator, const RoundRequest& request,
                              RoundResult& result) const {
    const auto launches =
        usesAccelerator ? std::ranges::count(executable.placement(), SpanKind::Launch, &OpTotal::kind) : 0;
    m_onStageDone(std::min(static_cast<double>(launches) * kFirstLaunchNs, kAllFirstLaunchesNs));
    const double coldNs = timeCall(executable);
    m_onStageDone(static_cast<double>(request.timelineEvents) * kEventNs);
    const double callNs = usesAccelerator ? std::min(coldNs, timeCall(executable)) : coldNs;
    result.setupNs += coldNs - callNs;
    return callNs;
}

void LocalWorker::checkOutputs(const Executable& executable, Strategy strategy, bool isHostOnly, RoundResult& result) {
    const std::vector<OutputView> outputs = executable.outputs();
    if (!m_shared.reference) {
        if (isHostOnly) {
            m_shared.reference.emplace(outputs, viewInputs(*m_shared.inputs));
            m_shared.referenceStrategy = strategy;
        }
        return;
    }
    compareOutputs(outputs, false, isHostOnly ? "" : " on the host", result);
}

void LocalWorker::compareOutputs(std::span<const OutputView> outputs, bool shufflesDiffer, std::string_view where,
                                 RoundResult& result) const {
    result.checkedAgainst = strategyName(m_shared.referenceStrategy);
    const std::vector<OutputOrder> orders = m_shared.program->isOrdered && !shufflesDiffer
                                                ? std::vector<OutputOrder>()
                                                : outputOrders(m_workload, m_shared.params, shufflesDiffer);
    const std::optional<OutputDifference> difference = m_shared.reference->compare(outputs, orders);
    if (difference && difference->isAllowed) {
        result.checkNote = fmt::format("{} could not be checked: a stage {}has `ordered: false`, and the order of its "
                                       "elements may decide the result",
                                       difference->text, shufflesDiffer ? "shuffles or " : "");
    } else if (difference) {
        result.status = PointStatus::Mismatch;
        result.reason = fmt::format("compared with {}{}, {}", result.checkedAgainst, where, difference->text);
        if (const std::string how = howRoundingCouldExplain(*difference, m_workload); !how.empty()) {
            result.reason += fmt::format("; rounding alone could explain it, as {} (--no-check times it anyway)", how);
        }
    }
}

} // namespace opscope
