#include "engine/analysis/compared_pairs.h"

#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opscope {

std::vector<PairPlace> pairsOf(Comparisons comparisons) {
    std::vector<PairPlace> pairs;
    for (std::size_t comparison = 0; comparison < comparisons.size(); ++comparison) {
        for (std::size_t point = 0; point < comparisons[comparison].points.size(); ++point) {
            pairs.push_back({comparison, point});
        }
    }
    return pairs;
}

std::optional<PairPlace> pairWith(Comparisons comparisons, PointId point) {
    for (const PairPlace& place : pairsOf(comparisons)) {
        if (place.in(comparisons).before.id == point || place.in(comparisons).after.id == point) {
            return place;
        }
    }
    return std::nullopt;
}

std::optional<PairPlace> mostChangedPair(Comparisons comparisons) {
    std::optional<PairPlace> most;
    double furthest = 0;
    for (const PairPlace& place : pairsOf(comparisons)) {
        const ComparedPoint& pair = place.in(comparisons);
        const double distance = std::abs(std::log(pair.ratio.value));
        if ((pair.verdict == Verdict::Faster || pair.verdict == Verdict::Slower) && distance > furthest) {
            furthest = distance;
            most = place;
        }
    }
    return most;
}

bool isAdjusted(const ComparedPoint& pair) {
    return ratioText(pair.measuredRatio) != ratioText(pair.ratio.value);
}

bool isAdjusted(Comparisons comparisons) {
    return std::ranges::any_of(pairsOf(comparisons),
                               [&](PairPlace place) { return isAdjusted(place.in(comparisons)); });
}

std::vector<SessionId> defaultPartners(std::span<const SessionSummary> sessions, const SessionSummary& session) {
    std::vector<SessionId> withNewer;
    bool isOlder = false;
    for (const SessionSummary& other : sessions) {
        if (other.id == session.id) {
            isOlder = true;
        } else if (!other.isDeleted && other.status != SessionStatus::Running && other.origin == session.origin &&
                   (other.origin == SessionOrigin::Trace || other.workload == session.workload)) {
            if (isOlder) {
                return {other.id, session.id};
            }
            withNewer = {session.id, other.id};
        }
    }
    return withNewer;
}

std::string sessionNumber(const SessionSummary& session) {
    return fmt::format("#{}", static_cast<std::int64_t>(session.id));
}

std::string sessionLabel(const SessionSummary& session) {
    const std::string& name = session.name.empty() ? session.workload : session.name;
    return sessionNumber(session) + (name.empty() ? "" : " ") + name;
}

bool hasInterval(const Estimate& estimate) {
    return estimate.low > 0 && estimate.low < estimate.high && std::isfinite(estimate.high);
}

std::string ratioText(double ratio) {
    if (ratio < 0.1) {
        return fmt::format("{:.2g}×", ratio);
    }
    return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 2 : ratio < 100 ? 1 : 0);
}

std::string signedDuration(double ns) {
    return (ns > 0 ? "+" : ns < 0 ? "−" : "") + formatDuration(std::abs(ns));
}

std::string outcomeText(const ComparedPoint& pair) {
    const std::string interval = hasInterval(pair.ratio)
                                     ? fmt::format(" ({} to {})", ratioText(pair.ratio.low), ratioText(pair.ratio.high))
                                     : "";
    const std::string measured = isAdjusted(pair) ? ratioText(pair.measuredRatio) + ", adjusted " : "";
    return fmt::format("{} → {}, {}{}{}: {}", formatDuration(pair.before.timeNs->value),
                       formatDuration(pair.after.timeNs->value), measured, ratioText(pair.ratio.value), interval,
                       verdictName(pair.verdict));
}

} // namespace opscope
