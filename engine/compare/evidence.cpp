#include "engine/compare/evidence.h"

#include "engine/measure/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

// The model: log time = the session's level + slope * log yardstick + noise. The slope says how much this point
// follows the machine: about 1 for dispatch, and 0 for a spin, which runs by the clock.

namespace opscope {
namespace {

/// What is assumed of the slope until the rounds show it.
constexpr double kUsualSlope = 0.6;
constexpr double kSlopeDeviation = 0.4;
/// Huber's limit, in standard deviations: a round further from the line pulls no harder than one that far.
constexpr double kOutlierLimit = 1.345;
constexpr double kNormalMedianDeviation = 0.6745;
/// No two processes agree more closely than this, whatever a few rounds say.
constexpr double kLeastNoise = 0.002;
/// The slope may bend where no round was taken. It is doubted there by this many times the noise, since a point that
/// hardly varies hardly follows the machine.
constexpr double kBendPerNoise = 6;

struct Round {
    double time = 0;
    double pace = 0;
    double weight = 1;
};

using Side = std::vector<Round>;
using Sides = std::array<Side, 2>;

/// Interruptions only ever add time, so the slowest quarter is left out.
double typicalLog(std::vector<double> values) {
    std::ranges::sort(values);
    values.resize(values.size() - (values.size() / 4));
    double sum = 0;
    for (const double value : values) {
        sum += std::log(value);
    }
    return sum / static_cast<double>(values.size());
}

Side sideOf(std::span<const RoundTimes> rounds, bool withPace) {
    Side side;
    for (const RoundTimes& round : rounds) {
        side.push_back({typicalLog(round.callNs), withPace ? typicalLog(round.yardstickNs) : 0});
    }
    return side;
}

Round centreOf(const Side& side) {
    Round sum{.weight = 0};
    for (const Round& round : side) {
        sum = {sum.time + (round.weight * round.time), sum.pace + (round.weight * round.pace),
               sum.weight + round.weight};
    }
    return {sum.time / sum.weight, sum.pace / sum.weight};
}

/// Two parallel lines, one through the centre of each side.
struct Fit {
    std::array<Round, 2> centres;
    double slope = 0;
    double slopeVariance = 0;

    double residual(std::size_t side, const Round& round) const {
        return round.time - centres.at(side).time - (slope * (round.pace - centres.at(side).pace));
    }
};

Fit fitLines(const Sides& sides, double noise) {
    Fit fit{{centreOf(sides[0]), centreOf(sides[1])}};
    double squares = std::pow(noise / kSlopeDeviation, 2);
    double products = squares * kUsualSlope;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const Round& round : sides.at(side)) {
            const double pace = round.pace - fit.centres.at(side).pace;
            squares += round.weight * pace * pace;
            products += round.weight * pace * (round.time - fit.centres.at(side).time);
        }
    }
    fit.slope = products / squares;
    fit.slopeVariance = noise * noise / squares;
    return fit;
}

/// Lowers the weights of the rounds far from the lines, and gives the noise of one round as Huber's estimator feels it.
double reweigh(Sides& sides, const Fit& fit, int degrees) {
    std::vector<double> distances;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const Round& round : sides.at(side)) {
            distances.push_back(std::abs(fit.residual(side, round)));
        }
    }
    const auto count = static_cast<double>(distances.size());
    const double limit =
        kOutlierLimit * std::max(median(distances) / kNormalMedianDeviation * std::sqrt(count / degrees), kLeastNoise);
    double squares = 0;
    double within = 0;
    auto distance = distances.begin();
    for (Side& side : sides) {
        for (Round& round : side) {
            round.weight = *distance <= limit ? 1 : limit / *distance;
            squares += std::pow(round.weight * *distance, 2);
            within += *distance++ <= limit ? 1 : 0;
        }
    }
    return std::max(std::sqrt(squares / degrees) * count / within, kLeastNoise);
}

/// How far the paces of one side lie beyond all of the other.
double gapBetween(const Sides& sides) {
    const auto first = std::ranges::minmax(sides[0], {}, &Round::pace);
    const auto second = std::ranges::minmax(sides[1], {}, &Round::pace);
    return std::max({first.min.pace - second.max.pace, second.min.pace - first.max.pace, 0.0});
}

} // namespace

std::optional<Evidence> weighRounds(std::span<const RoundTimes> before, std::span<const RoundTimes> after) {
    if (std::ssize(before) < kLeastRounds || std::ssize(after) < kLeastRounds) {
        return std::nullopt;
    }
    const auto lacksYardstick = [](const RoundTimes& round) { return round.yardstickNs.empty(); };
    const bool withPace = std::ranges::none_of(before, lacksYardstick) && std::ranges::none_of(after, lacksYardstick);
    Sides sides{sideOf(before, withPace), sideOf(after, withPace)};
    const int degrees = static_cast<int>(before.size() + after.size()) - (withPace ? 3 : 2);

    constexpr int kRefits = 10;
    double noise = kLeastNoise;
    for (int refit = 0; refit < kRefits; ++refit) {
        noise = reweigh(sides, fitLines(sides, noise), degrees);
    }
    const Fit fit = fitLines(sides, noise);
    const double paceChange = fit.centres[1].pace - fit.centres[0].pace;
    const double variance =
        (noise * noise * ((1.0 / static_cast<double>(before.size())) + (1.0 / static_cast<double>(after.size())))) +
        (fit.slopeVariance * paceChange * paceChange) +
        std::pow(gapBetween(sides) * std::min(kBendPerNoise * noise, kSlopeDeviation), 2);
    return Evidence{fit.centres[1].time - fit.centres[0].time - (fit.slope * paceChange), std::sqrt(variance), degrees,
                    withPace ? std::optional(std::exp(paceChange)) : std::nullopt};
}

} // namespace opscope
