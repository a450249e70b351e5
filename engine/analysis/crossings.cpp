#include "engine/analysis/crossings.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr double kHalf = 0.5;
/// Two times closer than this are a tie, however tight their intervals.
constexpr double kClearRatio = 1.1;

double logLerp(double from, double to, double fraction) {
    return from * std::pow(to / from, fraction);
}

double xBetween(const ScalingAxis& axis, double from, double to, double fraction) {
    return axis.isLogarithmic ? logLerp(from, to, fraction) : std::lerp(from, to, fraction);
}

/// Empty for Opscope's own.
std::string_view frameworkOf(const Series& series) {
    return std::string_view(series.strategy).substr(0, series.way ? series.strategy.find('/') : 0);
}

/// Two series at one size.
struct Match {
    const SeriesPoint* winner;
    const SeriesPoint* loser;

    double logRatio() const { return std::log(winner->timeNs.value / loser->timeNs.value); }
};

bool isClearlyFaster(const SeriesPoint& fast, const SeriesPoint& slow) {
    return fast.timeNs.high < slow.timeNs.low && fast.timeNs.value * kClearRatio < slow.timeNs.value;
}

std::vector<Match> matchesOf(const Series& winner, const Series& loser) {
    std::vector<Match> matches;
    for (const SeriesPoint& point : winner.points) {
        const auto other = std::ranges::find(loser.points, point.x, &SeriesPoint::x);
        if (other != loser.points.end()) {
            matches.push_back({&point, &*other});
        }
    }
    return matches;
}

void addOvertakings(const Scaling& scaling, std::size_t winner, std::size_t loser, std::vector<Crossover>& found) {
    const std::vector<Match> matches = matchesOf(scaling.series[winner], scaling.series[loser]);
    // The last size at which the winner was not ahead, once it has been clearly behind.
    const Match* behind = nullptr;
    for (const Match& match : matches) {
        if (isClearlyFaster(*match.loser, *match.winner) || (behind != nullptr && match.logRatio() >= 0)) {
            behind = &match;
        } else if (behind != nullptr && isClearlyFaster(*match.winner, *match.loser)) {
            const Match& ahead = *std::next(behind);
            const double fraction = behind->logRatio() / (behind->logRatio() - ahead.logRatio());
            found.push_back({winner, loser, xBetween(scaling.axis, behind->winner->x, ahead.winner->x, fraction),
                             logLerp(behind->winner->timeNs.value, ahead.winner->timeNs.value, fraction),
                             ahead.winner->timeNs.value <= ahead.winner->fastestNs});
            behind = nullptr;
        }
    }
}

} // namespace

std::optional<double> breakEven(const Series& series, const ScalingAxis& axis) {
    if (!axis.words.empty()) {
        return std::nullopt;
    }
    std::optional<double> size;
    std::optional<double> lastCrossing;
    std::optional<bool> wasClearlyAbove;
    const SeriesPoint* before = nullptr;
    double shareBefore = 0;
    for (const SeriesPoint& point : series.points) {
        const std::optional<Estimate> share = point.estimate(Measure::OverheadShare);
        if (!share) {
            continue;
        }
        if (before != nullptr && (shareBefore > kHalf) != (share->value > kHalf)) {
            lastCrossing = xBetween(axis, before->x, point.x, (shareBefore - kHalf) / (shareBefore - share->value));
        }
        if (const bool isAbove = share->low > kHalf; isAbove || share->high < kHalf) {
            size = wasClearlyAbove == !isAbove ? lastCrossing : size;
            wasClearlyAbove = isAbove;
        }
        before = &point;
        shareBefore = share->value;
    }
    return size;
}

std::vector<Crossover> crossovers(const Scaling& scaling) {
    std::vector<Crossover> found;
    for (std::size_t winner = 0; winner < scaling.series.size() && scaling.axis.words.empty(); ++winner) {
        for (std::size_t loser = 0; loser < scaling.series.size(); ++loser) {
            addOvertakings(scaling, winner, loser, found);
        }
    }
    const auto isOneStrategy = [&](const Crossover& each) {
        return scaling.series[each.winner].strategy == scaling.series[each.loser].strategy;
    };
    std::erase_if(found, [&](const Crossover& each) {
        const Series& winner = scaling.series[each.winner];
        const Series& loser = scaling.series[each.loser];
        return !each.takesLead && !isOneStrategy(each) &&
               (winner.device != loser.device || frameworkOf(winner) != frameworkOf(loser));
    });
    std::ranges::stable_partition(found, isOneStrategy);
    std::ranges::stable_partition(found, &Crossover::takesLead);
    return found;
}

} // namespace opscope
