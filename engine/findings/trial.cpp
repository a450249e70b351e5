#include "engine/findings/trial.h"

#include "engine/devices/host_device.h"
#include "engine/errors.h"
#include "engine/measure/units.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

namespace opscope {
namespace {

SeriesFilter onlyPointOf(const SessionReader& reader, SessionId session) {
    const std::vector<Point> points = reader.plannedPoints(session);
    if (points.size() != 1) {
        throw InputError(fmt::format("session {} is no trial of a remedy", static_cast<std::int64_t>(session)));
    }
    return {points[0].strategy, points[0].device, points[0].threads, points[0].data};
}

std::string timesOf(const ComparedPoint& pair) {
    const double ratio = pair.measuredRatio;
    std::string text = fmt::format("{} before, {} after", formatDuration(pair.before.timeNs->value),
                                   formatDuration(pair.after.timeNs->value));
    if (pair.verdict == Verdict::Faster || pair.verdict == Verdict::Slower) {
        const double times = std::max(ratio, 1 / ratio);
        text += fmt::format(", {:.{}f} times as {}", times, times < 10 ? 1 : 0, ratio < 1 ? "fast" : "long");
    }
    return text + ".";
}

/// Only a change that a user would mind.
std::string sideEffectsOf(const ComparedPoint& pair) {
    constexpr double kLeastSetUpNs = 10e6;
    constexpr std::int64_t kLeastBytes = std::int64_t{1} << 20U;
    const auto differ = [](auto a, auto b, auto least) { return std::max(a, b) > std::max(2 * std::min(a, b), least); };
    const Point& before = pair.before;
    const Point& after = pair.after;
    std::string text;
    // A driver's cache of kernels is warm for what has just been explained, and cold for anything new.
    const bool areAlike = before.device == kHostDeviceName && after.device == kHostDeviceName;
    if (areAlike && before.setupNs && after.setupNs && differ(*before.setupNs, *after.setupNs, kLeastSetUpNs)) {
        text +=
            fmt::format(" Set-up went from {} to {}.", formatDuration(*before.setupNs), formatDuration(*after.setupNs));
    }
    if (before.peakBytes && after.peakBytes && differ(*before.peakBytes, *after.peakBytes, kLeastBytes)) {
        text += fmt::format(" Peak memory went from {} to {}.", formatBytes(*before.peakBytes),
                            formatBytes(*after.peakBytes));
    }
    return text;
}

std::string fateOf(const Session& session) {
    if (session.points.empty()) {
        return "it was not measured";
    }
    const Point& point = session.points.front();
    return point.timeNs ? "it takes " + formatDuration(point.timeNs->value)
                        : fmt::format("it has no time ({}: {})", statusName(point.status), point.reason);
}

} // namespace

Comparison compareTrial(const SessionReader& reader, SessionId before, SessionId after) {
    return compareSessions(reader, before, after,
                           {.before = onlyPointOf(reader, before), .after = onlyPointOf(reader, after)});
}

std::string trialOutcome(const Comparison& trial) {
    if (trial.points.empty()) {
        return fmt::format("Before, {}. After, {}.", fateOf(trial.before), fateOf(trial.after));
    }
    const ComparedPoint& pair = trial.points.front();
    const auto opening = [&]() -> std::string_view {
        switch (pair.verdict) {
        case Verdict::Faster:
            return "It helped";
        case Verdict::Slower:
            return "It got worse";
        case Verdict::Same:
            return "It made no difference";
        default:
            return "It is not clear whether it helped";
        }
    };
    return fmt::format("{}: {}{}", opening(), timesOf(pair), sideEffectsOf(pair));
}

} // namespace opscope
