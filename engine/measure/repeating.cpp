#include "engine/measure/repeating.h"

#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/measure/overhead.h"
#include "engine/measure/point_names.h"
#include "engine/remote/hosts.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace opscope {
namespace {

std::string identityOf(const Point& point) {
    return toJson(JsonList{point.strategy, point.device, std::int64_t{point.threads}, point.data, point.params});
}

std::int64_t numberOf(const Session& session) {
    return static_cast<std::int64_t>(session.summary.id);
}

[[noreturn]] void refuseToResume(const Session& stored, std::string_view reason) {
    throw InputError(fmt::format("session {0} cannot be resumed: {1}; `opscope-cli rerun {0}` measures it anew",
                                 numberOf(stored), reason));
}

SpanKind spanKindNamed(std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(SpanKind::Sleep); ++kind) {
        if (spanKindName(static_cast<SpanKind>(kind)) == name) {
            return static_cast<SpanKind>(kind);
        }
    }
    throw InputError(fmt::format("the database has an op of an unknown kind '{}'", name));
}

CallTrace storedTrace(const Point& point, std::vector<OpRecord> ops, PipelineProfile pipeline) {
    // The last row is what the others left of the overhead, and is worked out anew.
    if (point.overheadNs && !ops.empty()) {
        ops.pop_back();
    }
    CallTrace trace{.pipeline = std::move(pipeline),
                    .probeNs = point.probeNs.value_or(0),
                    .kernels = point.counts.kernels,
                    .peakBytes = point.peakBytes.value_or(0)};
    for (const OpRecord& op : ops) {
        trace.ops.push_back({op.node, op.op, spanKindNamed(op.kind), op.requestedDevice, op.device, op.reason, op.calls,
                             op.totalNs || op.exposedNs, op.totalNs.value_or(-1), op.exposedNs.value_or(-1), op.bytes,
                             op.source});
    }
    return trace;
}

/// A point whose overhead noise has hidden so far does not name its method.
OverheadMethod methodOf(const Point& point, std::span<const SampleSeries> samples) {
    if (!point.overheadMethod.empty()) {
        return overheadMethodNamed(point.overheadMethod);
    }
    if (std::ranges::count(samples, "empty_call", &SampleSeries::kind) > 0) {
        return OverheadMethod::EmptyKernels;
    }
    return point.device == kHostDeviceName || runsInPython(point) ? OverheadMethod::None : OverheadMethod::DeviceTimed;
}

void addSeries(const SampleSeries& series, Timings& timings) {
    if (series.kind == "call" || series.kind == "empty_call") {
        (series.kind == "call" ? timings.calls : timings.emptyCalls) = {series.calls, series.timesNs};
    } else if (series.kind == "yardstick") {
        timings.yardstickNs = series.timesNs;
    } else if (series.kind == "traced_gap" || series.kind == "traced_kernels") {
        timings.tracedCalls = static_cast<int>(series.calls);
        (series.kind == "traced_gap" ? timings.trace.gapNs : timings.trace.kernelBusyNs) = series.timesNs.front();
    }
}

PointSoFar restore(const SessionReader& reader, const Point& point) {
    const std::vector<SampleSeries> samples = reader.samples(point.id);
    const PipelineRecord pipeline = reader.pipeline(point.id);
    const RoundResult typical{.setupNs = point.setupNs.value_or(0),
                              .compiledKernels = point.compiledKernels,
                              .cachedKernels = point.cachedKernels,
                              .checkedAgainst = point.checkedAgainst,
                              .checkNote = point.checkNote,
                              .timings = {.trace = storedTrace(point, reader.ops(point.id), pipeline.profile),
                                          .lanesWallNs = pipeline.lanesWallNs,
                                          .overheadMethod = methodOf(point, samples),
                                          .overheadReason = point.overheadReason,
                                          .pageFaultsPerCall = point.pageFaults.value_or(0),
                                          .busyThreads = point.utilisation.value_or(0) * point.threads}};
    PointSoFar soFar{point};
    for (const SampleSeries& series : samples) {
        if (series.round == std::ssize(soFar.rounds)) {
            soFar.rounds.push_back(typical);
        }
        if (series.round + 1 == std::ssize(soFar.rounds)) {
            addSeries(series, soFar.rounds.back().timings);
        }
        soFar.spentNs += static_cast<double>(series.calls) * std::reduce(series.timesNs.begin(), series.timesNs.end());
    }
    const auto hasCalls = [](const RoundResult& round) { return !round.timings.calls.timesNs.empty(); };
    if (soFar.rounds.empty() || std::ssize(soFar.rounds) != point.rounds ||
        !std::ranges::all_of(soFar.rounds, hasCalls)) {
        throw InputError("the database is damaged: a point lacks the samples of some of its rounds");
    }
    return soFar;
}

} // namespace

RunSettings settingsOf(const Session& stored) {
    if (stored.summary.origin == SessionOrigin::Trace) {
        throw InputError(fmt::format("session {} is an imported trace, and has no workload to run", numberOf(stored)));
    }
    return parseSettings(stored.settings);
}

Session planAgain(const Session& stored, std::span<const Point> wanted, const RunSettings& settings,
                  const DeviceSurvey& survey, JsonObject machine) {
    std::set<std::string> identities;
    std::ranges::transform(wanted, std::inserter(identities, identities.end()), identityOf);
    Session plan = planSession(stored.summary.name, stored.workload, settings, survey, std::move(machine));
    std::erase_if(plan.points, [&](const Point& point) { return !identities.contains(identityOf(point)); });
    plan.plannedPoints = static_cast<int>(plan.points.size());
    return plan;
}

void requireInterrupted(const Session& stored) {
    if (stored.summary.status != SessionStatus::Interrupted) {
        refuseToResume(stored, fmt::format("it is {}", statusName(stored.summary.status)));
    }
}

void requireResumable(const Session& stored, std::span<const Point> planned, const Session& plan) {
    const auto refuse = [&](std::string_view reason) { refuseToResume(stored, reason); };
    requireInterrupted(stored);
    if (const std::string host = hostNameOf(stored.machine); host != hostNameOf(plan.machine)) {
        refuse(host.empty() ? "it was not measured on a host" : fmt::format("it needs --host {}", host));
    }
    for (const auto& [key, then] : stored.machine) {
        const bool isVersion = key.ends_with("_version");
        const bool matters =
            isVersion || key == "processor" || key == "cores" || key == "devices" || key == "build_type";
        const JsonValue* now = findKey(plan.machine, key);
        if (matters && (now != nullptr ? then != *now : isVersion)) {
            refuse(fmt::format("its times would not go with new ones, as '{}' was {} and is now {}", key, toJson(then),
                               now != nullptr ? toJson(*now) : "missing"));
        }
    }
    if (!std::ranges::equal(planned, plan.points, {}, identityOf, identityOf) ||
        !std::ranges::equal(planned, plan.points, {}, &Point::inputElements, &Point::inputElements)) {
        refuse("its workload no longer gives the same points and inputs");
    }
    for (const Point& point : plan.points) {
        const auto isDone = [&](const Point& other) {
            return !other.isProvisional && identityOf(other) == identityOf(point);
        };
        if (runsInPython(point) && point.status == PointStatus::Skipped &&
            std::ranges::none_of(stored.points, isDone) && findWay(point.strategy) == nullptr) {
            throw InputError(
                fmt::format("session {} has rounds of {} to take: {}", numberOf(stored), point.strategy, point.reason));
        }
    }
}

std::map<std::size_t, PointSoFar> pointsSoFar(const SessionReader& reader, const Session& stored,
                                              std::span<const Point> planned) {
    std::map<std::size_t, PointSoFar> all;
    for (const Point& point : stored.points) {
        // Its worker was killed in its first round.
        if (point.isProvisional && point.status != PointStatus::Ok) {
            continue;
        }
        const auto index = static_cast<std::size_t>(std::ranges::find(planned, point.id, &Point::id) - planned.begin());
        all[index] = point.isProvisional ? restore(reader, point) : PointSoFar{point};
    }
    return all;
}

} // namespace opscope
