#include "engine/measure/time_left.h"

#include "engine/measure/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opscope {

double forecastTimeLeftNs(std::span<const PointPace> points, const RunSettings& settings) {
    double visited = 0;
    double visitedNs = 0;
    for (const PointPace& point : points) {
        visited += point.rounds > 0 ? 1 : 0;
        visitedNs += point.lastRoundNs;
    }
    double leftNs = 0;
    for (const PointPace& point : points) {
        if (point.isFinished) {
            continue;
        }
        // Nothing tells beforehand when an interval will be tight, so this takes the middle of the rounds allowed.
        const double lastRound = (std::max(settings.rounds, point.rounds + 1) + settings.maxRounds) / 2.0;
        const double roundNs = point.rounds > 0 ? point.lastRoundNs : visitedNs / std::max(visited, 1.0);
        leftNs += std::min((lastRound - point.rounds) * roundNs, std::max(settings.budgetNs - point.spentNs, roundNs));
    }
    return leftNs;
}

std::string timeLeftText(double ns) {
    const double seconds = ns / 1e9;
    if (seconds < 4) {
        return "a few seconds left";
    }
    if (seconds < 90) {
        return fmt::format("about {} s left", 5 * std::lround(seconds / 5));
    }
    if (seconds < 90 * 60) {
        return fmt::format("about {} min left", std::lround(seconds / 60));
    }
    return fmt::format("about {:.1f} h left", seconds / 3600);
}

} // namespace opscope
