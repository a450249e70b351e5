#include "engine/compare/evidence.h"

#include "engine/measure/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>

// The model: log time = the session's level + a curve in log yardstick + noise. The curve says how this point follows
// the machine: its slope is about 1 for dispatch, and 0 for a spin, which runs by the clock.

namespace opscope {
namespace {

/// The terms of the model.
enum Term : std::uint8_t { Level, Change, Slope, Bend, TermCount };
using Terms = std::array<double, TermCount>;

/// What is assumed of the curve until the rounds show it. It flattens: a core that has to be shared at all loses
/// most, and a busier neighbour adds less.
constexpr double kUsualSlope = 0.6;
constexpr double kUsualBend = -0.4;
constexpr double kCurveDeviation = 0.4;
/// Huber's limit, in standard deviations: a round further from the curve pulls no harder than one that far.
constexpr double kOutlierLimit = 1.345;
constexpr double kNormalMedianDeviation = 0.6745;
/// No two processes agree more closely than this, whatever a few rounds say.
constexpr double kLeastNoise = 0.002;
/// The curve is unknown between the paces of two sessions that have none in common. Its slope is doubted there by this
/// many times the noise, since a point that hardly varies hardly follows the machine.
constexpr double kDoubtPerNoise = 6;

struct Round {
    double time = 0;
    double pace = 0;
    bool isAfter = false;
    double weight = 1;

    Terms terms() const { return {1, isAfter ? 1.0 : 0.0, pace, pace * pace}; }
};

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

/// With paces that count from their mean.
std::vector<Round> roundsOf(std::span<const RoundTimes> before, std::span<const RoundTimes> after, bool withPace) {
    std::vector<Round> rounds;
    double paceSum = 0;
    for (const bool isAfter : {false, true}) {
        for (const RoundTimes& round : isAfter ? after : before) {
            rounds.push_back({typicalLog(round.callNs), withPace ? typicalLog(round.yardstickNs) : 0, isAfter});
            paceSum += rounds.back().pace;
        }
    }
    for (Round& round : rounds) {
        round.pace -= paceSum / static_cast<double>(rounds.size());
    }
    return rounds;
}

/// The normal equations of weighted least squares, with what is assumed of the curve as two more observations.
class Equations {
public:
    Equations(const std::vector<Round>& rounds, double noise) {
        for (const Round& round : rounds) {
            observe(round.terms(), round.time, round.weight);
        }
        const double assumed = std::pow(noise / kCurveDeviation, 2);
        observe({0, 0, 1, 0}, kUsualSlope, assumed);
        observe({0, 0, 0, 1}, kUsualBend, assumed);
    }

    Terms fit() const { return solve(m_products, m_sums); }
    /// In units of the variance of one round.
    double varianceOfChange() const { return solve(m_products, {0, 1, 0, 0})[Change]; }

private:
    void observe(const Terms& terms, double value, double weight) {
        for (std::size_t row = 0; row < TermCount; ++row) {
            m_sums[row] += weight * terms[row] * value;
            for (std::size_t column = 0; column < TermCount; ++column) {
                m_products[row][column] += weight * terms[row] * terms[column];
            }
        }
    }

    /// The matrix is positive definite, so elimination needs no pivoting.
    static Terms solve(std::array<Terms, TermCount> matrix, Terms values) {
        for (std::size_t pivot = 0; pivot < TermCount; ++pivot) {
            for (std::size_t row = 0; row < TermCount; ++row) {
                const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
                values[row] -= factor * values[pivot];
                for (std::size_t column = 0; column < TermCount; ++column) {
                    matrix[row][column] -= factor * matrix[pivot][column];
                }
            }
        }
        for (std::size_t row = 0; row < TermCount; ++row) {
            values[row] /= matrix[row][row];
        }
        return values;
    }

    std::array<Terms, TermCount> m_products{};
    Terms m_sums{};
};

/// Lowers the weights of the rounds far from the fit, and gives the noise of one round as Huber's estimator feels it.
double reweigh(std::vector<Round>& rounds, const Terms& fit, int degrees) {
    std::vector<double> distances(rounds.size());
    std::ranges::transform(rounds, distances.begin(), [&](const Round& round) {
        return std::abs(round.time - std::inner_product(fit.begin(), fit.end(), round.terms().begin(), 0.0));
    });
    const auto count = static_cast<double>(rounds.size());
    // A steady session must not make all the rounds of an unsteady one look like outliers.
    const auto firstAfter = distances.begin() + std::ranges::count(rounds, false, &Round::isAfter);
    const auto limitOf = [&](std::vector<double> own) {
        const double typical = std::max(median(distances), median(std::move(own)));
        return kOutlierLimit * std::max(typical / kNormalMedianDeviation * std::sqrt(count / degrees), kLeastNoise);
    };
    const double limitBefore = limitOf({distances.begin(), firstAfter});
    const double limitAfter = limitOf({firstAfter, distances.end()});
    double squares = 0;
    double within = 0;
    for (std::size_t index = 0; index < rounds.size(); ++index) {
        const double limit = rounds[index].isAfter ? limitAfter : limitBefore;
        const double pull = std::min(distances[index], limit);
        rounds[index].weight = pull < limit ? 1 : limit / distances[index];
        squares += pull * pull;
        within += pull < limit ? 1 : 0;
    }
    return std::max(std::sqrt(squares / degrees) * count / within, kLeastNoise);
}

/// How far the paces of one side lie beyond all of the other.
double gapBetween(std::span<const Round> before, std::span<const Round> after) {
    const auto first = std::ranges::minmax(before, {}, &Round::pace);
    const auto second = std::ranges::minmax(after, {}, &Round::pace);
    return std::max({first.min.pace - second.max.pace, second.min.pace - first.max.pace, 0.0});
}

double medianPace(std::span<const Round> rounds) {
    std::vector<double> paces(rounds.size());
    std::ranges::transform(rounds, paces.begin(), &Round::pace);
    return median(std::move(paces));
}

} // namespace

std::optional<Evidence> weighRounds(std::span<const RoundTimes> before, std::span<const RoundTimes> after) {
    if (std::ssize(before) < kLeastRounds || std::ssize(after) < kLeastRounds) {
        return std::nullopt;
    }
    const auto lacksYardstick = [](const RoundTimes& round) { return round.yardstickNs.empty(); };
    const bool withPace = std::ranges::none_of(before, lacksYardstick) && std::ranges::none_of(after, lacksYardstick);
    const std::vector<Round> rounds = roundsOf(before, after, withPace);
    const int degrees = static_cast<int>(rounds.size()) - (withPace ? 3 : 2);

    constexpr int kRefits = 10;
    std::vector<Round> weighted = rounds;
    double noise = kLeastNoise;
    for (int refit = 0; refit < kRefits; ++refit) {
        noise = reweigh(weighted, Equations(weighted, noise).fit(), degrees);
    }
    const auto earlier = std::span(rounds).first(before.size());
    const auto later = std::span(rounds).last(after.size());
    const double doubt = gapBetween(earlier, later) * std::min(kDoubtPerNoise * noise, kCurveDeviation);
    return Evidence{Equations(weighted, noise).fit()[Change],
                    std::hypot(noise * std::sqrt(Equations(rounds, noise).varianceOfChange()), doubt), degrees,
                    withPace ? std::optional(std::exp(medianPace(later) - medianPace(earlier))) : std::nullopt};
}

} // namespace opscope
