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

/// What a first call may take beyond the budget, for tracing and compiling.
double firstCallAllowanceNs(const Way* way) {
    if (way == nullptr || way->staging == Staging::TorchCompile) {
        return way == nullptr ? 30e9 : 180e9;
    }
    // JAX compiles each op that it meets, even without jit.
    return way->staging != Staging::None || way->framework == Framework::Jax ? 30e9 : 3e9;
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

class ScriptRound {
public:
    ScriptRound(ScriptHost& host, const RoundRequest& request, const Way* way, RoundResult& result)
        : m_host(host), m_request(request), m_way(way), m_result(result),
          m_isFirst(request.overheadMethod == OverheadMethod::Undecided) {
        m_host.setPaused(false);
    }

    ~ScriptRound() {
        try {
            if (m_host.isUsable()) {
                m_host.unload();
                m_host.setPaused(true);
            }
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a host that fails here is not used again
        }
    }

    ScriptRound(const ScriptRound&) = delete;
    ScriptRound& operator=(const ScriptRound&) = delete;

    double run(const std::string& script, const Program& program, const ScriptRounds::OutputCheck& check) {
        if (m_way != nullptr) {
            m_host.loadScript(script, m_request.startsOnHost, kLongestSetUpNs);
        } else {
            m_host.loadOwnFunction(m_request.params, kLongestSetUpNs);
        }
        const double firstNs = m_host.firstCallNs(m_request.budgetNs + firstCallAllowanceNs(m_way));
        if (m_way == nullptr) {
            m_result.checkNote = "your own function makes its own inputs, so its outputs are not compared";
        } else if (m_request.checksOutputs) {
            check(m_host.outputs(program).views);
        }
        if (m_result.status != PointStatus::Ok) {
            return 0;
        }
        ScriptSampler sampler(m_host, m_request.budgetNs);
        m_result.timings = sampler.run(m_isFirst);
        const double callNs = median(m_result.timings.calls.timesNs);
        m_result.setupNs = std::max(firstNs - callNs, 0.0);
        if (m_isFirst && m_way != nullptr) {
            m_result.recording.code = {listingOf(*m_way, script)};
            logPlacement(callNs);
        }
        return sampler.spentNs() + (firstNs - m_result.setupNs);
    }

private:
    void logPlacement(double callNs) {
        if (m_way->framework != Framework::TensorFlow || callNs > kLongestLoggedCallNs) {
            return;
        }
        m_result.timings.trace.ops = m_host.placement(kLongestSetUpNs);
        for (OpTotal& op : m_result.timings.trace.ops) {
            op.requestedDevice = m_request.device;
            if (m_request.logsPlacement) {
                m_result.placementLog.push_back(fmt::format("{} on {}: {}", op.op, op.device, op.reason));
            }
        }
    }

    ScriptHost& m_host;
    const RoundRequest& m_request;
    /// Null for a user's own function.
    const Way* m_way;
    RoundResult& m_result;
    bool m_isFirst;
};

} // namespace

double ScriptRounds::longestRoundNs(double budgetNs) {
    constexpr double kAllChoresNs = 1800e9;
    return kAllChoresNs + (10 * budgetNs);
}

ScriptHost& ScriptRounds::hostFor(const RoundRequest& request) {
    const ScriptRequest& script = request.script;
    const HostSettings settings{script.python, script.series.substr(0, script.series.find('/')), request.device,
                                request.threads, script.file};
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
    const std::string script = way != nullptr ? writeScript(program, *way, {request.device, request.threads}) : "";
    ScriptHost& host = hostFor(request);
    try {
        return ScriptRound(host, request, way, result).run(script, program, check);
    } catch (const PythonTimeout& timeout) {
        result = {PointStatus::Timeout, fmt::format("it was stopped at the time budget of {}, as {}; raise --budget",
                                                    formatDuration(request.budgetNs), timeout.what())};
        return 0;
    }
}

} // namespace opscope
