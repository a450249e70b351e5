#include "engine/measure/script_rounds.h"

#include "engine/frameworks/script.h"
#include "engine/measure/statistics.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace opscope {
namespace {

// All longer than the engine's own, since Python specialises its code as it runs, and a round has paid for an import.
constexpr double kSampleNs = 1e6;
constexpr double kWarmUpNs = 20e6;
constexpr double kSamplingNs = 40e6;
constexpr double kLongCallNs = 20e6;

/// What a step may take beyond the budget.
constexpr double kGraceNs = 1e9;
constexpr double kLongestSetUpNs = 120e9;
/// Logging each op makes a call several times as long.
constexpr double kLongestLoggedCallNs = 0.3e9;
constexpr double kCompilingNs = 30e9;

/// What a first call may take beyond the budget.
double firstCallAllowanceNs(const Way& way) {
    if (way.staging == Staging::TorchCompile) {
        return 6 * kCompilingNs;
    }
    // JAX compiles each op that it meets, even without jit.
    return way.staging != Staging::None || way.framework == Framework::Jax ? kCompilingNs : 3 * kGraceNs;
}

/// Times a script that has had its first call.
class ScriptSampler {
public:
    ScriptSampler(ScriptHost& host, double budgetNs) : m_host(host), m_budgetNs(budgetNs) {}

    double spentNs() const { return m_spentNs; }

    Timings run(bool isFirstRound) {
        TimedBatches batches = time(1, 1);
        const double callNs = batches.batchesNs.front();
        std::int64_t calls = 1;
        if (callNs < kLongCallNs) {
            const double warmNs = warmUp(callNs);
            calls = static_cast<std::int64_t>(std::ceil(kSampleNs / warmNs));
            const double sampleNs = warmNs * static_cast<double>(calls);
            const double samples = std::min(std::max(kSamplingNs / sampleNs, 3.0), (m_budgetNs - m_spentNs) / sampleNs);
            batches = time(calls, static_cast<std::int64_t>(std::max(samples, 1.0)));
        } else if (isFirstRound && m_spentNs + callNs <= m_budgetNs) {
            // Should the budget end with the first round, two samples still give an interval.
            const TimedBatches second = time(1, 1);
            batches = {{callNs, second.batchesNs.front()},
                       batches.processorNs + second.processorNs,
                       batches.pageFaults + second.pageFaults};
        }
        return timingsOf(batches, calls);
    }

private:
    TimedBatches time(std::int64_t calls, std::int64_t samples) {
        TimedBatches batches = m_host.time(calls, samples, m_budgetNs + kGraceNs);
        m_spentNs += std::reduce(batches.batchesNs.begin(), batches.batchesNs.end());
        return batches;
    }

    /// Calls in growing batches, and gives the least time of one call.
    double warmUp(double callNs) {
        constexpr double kShortestCallNs = 1;
        constexpr double kGrowth = 8;
        for (double calls = 1; m_spentNs < std::min(kWarmUpNs, m_budgetNs / 2);) {
            calls = std::ceil(std::min(calls * kGrowth, kWarmUpNs / 4 / callNs));
            const double batchNs = time(static_cast<std::int64_t>(calls), 1).batchesNs.front();
            callNs = std::max(std::min(callNs, batchNs / calls), kShortestCallNs);
        }
        return callNs;
    }

    static Timings timingsOf(const TimedBatches& batches, std::int64_t calls) {
        Timings timings{.calls = {calls},
                        .overheadReason = "Opscope cannot see into Python; its excess over the fastest series is what "
                                          "can be measured"};
        for (const double batchNs : batches.batchesNs) {
            timings.calls.timesNs.push_back(batchNs / static_cast<double>(calls));
        }
        timings.pageFaultsPerCall = batches.pageFaults / static_cast<double>(calls * std::ssize(batches.batchesNs));
        timings.busyThreads = batches.processorNs / std::reduce(batches.batchesNs.begin(), batches.batchesNs.end());
        return timings;
    }

    ScriptHost& m_host;
    double m_budgetNs;
    double m_spentNs = 0;
};

/// A host runs for as long as this lives, and is then left without a script.
class Turn {
public:
    explicit Turn(ScriptHost& host) : m_host(host) { m_host.setPaused(false); }
    ~Turn() {
        try {
            if (m_host.isUsable()) {
                m_host.unload();
                m_host.setPaused(true);
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next round will meet the fault again
        }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    ScriptHost& host() const { return m_host; }

private:
    ScriptHost& m_host;
};

bool isFirstRound(const RoundRequest& request) {
    return request.overheadMethod == OverheadMethod::Undecided;
}

/// Gives the time that counts against the budget.
double sample(ScriptHost& host, const RoundRequest& request, double firstCallNs, RoundResult& result) {
    ScriptSampler sampler(host, request.budgetNs);
    result.timings = sampler.run(isFirstRound(request));
    result.setupNs = std::max(firstCallNs - median(result.timings.calls.timesNs), 0.0);
    return sampler.spentNs() + (firstCallNs - result.setupNs);
}

} // namespace

double ScriptRounds::longestRoundNs(double budgetNs) {
    constexpr double kAllChoresNs = 1800e9;
    return kAllChoresNs + (10 * budgetNs);
}

ScriptHost& ScriptRounds::hostFor(const RoundRequest& request, std::string_view framework) {
    const HostSettings settings{request.script.python, std::string(framework), request.device, request.threads,
                                request.script.file};
    std::unique_ptr<ScriptHost>& host = m_hosts[settings];
    if (!host || !host->isUsable()) {
        host.reset();
        host = std::make_unique<ScriptHost>(settings);
    }
    return *host;
}

double ScriptRounds::measure(const RoundRequest& request, const Program& program, const OutputCheck& check,
                             RoundResult& result) {
    const Way* way = findWay(request.script.series);
    try {
        return way != nullptr ? measureWay(*way, request, program, check, result) : measureOwnFunction(request, result);
    } catch (const PythonTimeout& timeout) {
        result = {PointStatus::Timeout, fmt::format("it was stopped at the time budget of {}, as {}; raise --budget",
                                                    formatDuration(request.budgetNs), timeout.what())};
        return 0;
    }
}

double ScriptRounds::measureOwnFunction(const RoundRequest& request, RoundResult& result) {
    const Turn turn(hostFor(request, kOwnFunctions));
    turn.host().loadOwnFunction(request.params, kLongestSetUpNs);
    result.checkNote = "your own function makes its own inputs, so its outputs are not compared";
    return sample(turn.host(), request, turn.host().firstCallNs(request.budgetNs + kCompilingNs), result);
}

double ScriptRounds::measureWay(const Way& way, const RoundRequest& request, const Program& program,
                                const OutputCheck& check, RoundResult& result) {
    const std::string script = writeScript(program, way, {request.device, request.threads});
    double spentNs = 0;
    {
        const Turn turn(hostFor(request, infoOf(way.framework).name));
        turn.host().loadScript(script, request.startsOnHost, kLongestSetUpNs);
        const double firstCallNs = turn.host().firstCallNs(request.budgetNs + firstCallAllowanceNs(way));
        if (request.checksOutputs) {
            check(turn.host().outputs(program).views);
        }
        if (result.status != PointStatus::Ok) {
            return 0;
        }
        spentNs = sample(turn.host(), request, firstCallNs, result);
    }
    if (isFirstRound(request)) {
        result.recording.code = {listingOf(way, script)};
        if (way.framework == Framework::TensorFlow && result.timings.calls.timesNs.front() < kLongestLoggedCallNs) {
            logPlacement(request, script, result);
        }
    }
    return spentNs;
}

void ScriptRounds::logPlacement(const RoundRequest& request, const std::string& script, RoundResult& result) {
    const Turn turn(hostFor(request, kLoggingTensorFlow));
    turn.host().loadScript(script, request.startsOnHost, kLongestSetUpNs);
    result.timings.trace.ops = turn.host().placement(kLongestSetUpNs);
    for (OpTotal& op : result.timings.trace.ops) {
        op.requestedDevice = request.device;
        if (request.logsPlacement) {
            result.placementLog.push_back(fmt::format("{} on {}: {}", op.op, op.device, op.reason));
        }
    }
}

} // namespace opscope
