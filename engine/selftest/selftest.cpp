#include "engine/selftest/selftest.h"

#include "engine/check/lower.h"
#include "engine/devices/accelerator.h"
#include "engine/devices/host_device.h"
#include "engine/execute/executable.h"
#include "engine/measure/output_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// The failure that the data causes, if any. Those of the machine pass through.
std::optional<RunError> failureOfCall(Executable& executable) {
    try {
        executable.call();
        return std::nullopt;
    } catch (const DeviceLost&) {
        throw;
    } catch (const Unavailable&) {
        throw;
    } catch (const RunError& error) {
        return error;
    }
}

/// What the host makes of one workload.
class HostResult {
public:
    explicit HostResult(const Workload& workload)
        : m_program(lower(workload, workload.params)), m_inputs(makeInputs(*m_program)) {
        Executable host(m_program, m_inputs, {.strategy = Strategy::Eager});
        m_failure = failureOfCall(host);
        if (!m_failure) {
            m_outputs.emplace(host.outputs());
        }
    }

    StrategyVerdict judge(Strategy strategy, const std::string& device) const {
        Executable executable(m_program, m_inputs, {.strategy = strategy, .device = device});
        // The second call finds used buffers, and may replay what the first one captured.
        for (const std::string_view call : {"", "on the second call, "}) {
            if (const std::string difference = differenceOfCall(executable); !difference.empty()) {
                return {strategy, SelfTestVerdict::Differs, std::string(call) + difference};
            }
        }
        const bool usedDevice = device == kHostDeviceName || m_failure ||
                                std::ranges::any_of(executable.traceCall().ops, [&](const OpTotal& op) {
                                    return op.kind == SpanKind::Kernel && op.calls > 0 && op.device == device;
                                });
        return {strategy, usedDevice ? SelfTestVerdict::Agrees : SelfTestVerdict::AgreesOnHost};
    }

private:
    std::string differenceOfCall(Executable& executable) const {
        const std::optional<RunError> failure = failureOfCall(executable);
        if (failure) {
            const bool isExpected = m_failure && m_failure->node() == failure->node();
            return isExpected ? "" : fmt::format("it failed: {}", failure->what());
        }
        if (m_failure) {
            return fmt::format("it did not fail as the host does: {}", m_failure->what());
        }
        return m_outputs->compare(executable.outputs()).value_or(OutputDifference()).text;
    }

    std::shared_ptr<const Program> m_program;
    std::shared_ptr<const Inputs> m_inputs;
    std::optional<RunError> m_failure;
    std::optional<ReferenceOutputs> m_outputs;
};

} // namespace

std::vector<Strategy> selfTestStrategies(const std::string& device) {
    std::vector<Strategy> applying;
    for (const StrategyInfo& info : strategies()) {
        if (strategyApplies(info.strategy, device)) {
            applying.push_back(info.strategy);
        }
    }
    return applying;
}

std::vector<StrategyVerdict> runSelfCheck(const SelfCheck& check, const std::string& device) {
    const HostResult expected(check.workload);
    std::vector<StrategyVerdict> verdicts;
    for (const Strategy strategy : selfTestStrategies(device)) {
        try {
            verdicts.push_back(expected.judge(strategy, device));
        } catch (const DeviceLost& error) {
            throw DeviceLost(fmt::format("in the check of {} ({}) under {}: {}", check.subject, check.variant,
                                         strategyName(strategy), error.what()));
        } catch (const Unavailable& error) {
            verdicts.push_back({strategy, SelfTestVerdict::Skipped, error.what()});
        } catch (const Error& error) {
            verdicts.push_back({strategy, SelfTestVerdict::Differs, fmt::format("it failed: {}", error.what())});
        }
    }
    return verdicts;
}

} // namespace opscope
