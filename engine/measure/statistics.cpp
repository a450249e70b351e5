#include "engine/measure/statistics.h"

#include "engine/measure/student.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace opscope {
namespace {

/// On each side of a 95% interval.
constexpr double kTail = 0.025;

/// The lowest and the highest of six values miss the median with a chance of 2 in 2^6; those of five miss too often.
constexpr std::size_t kLeastForRanks = 6;

/// How many values can be left out at each end while the rest still span the median with a chance of 95%. The number
/// of values below the median is binomial.
std::size_t valuesOutsideInterval(std::size_t count) {
    double logChance = -static_cast<double>(count) * std::numbers::ln2;
    double tail = std::exp(logChance);
    for (std::size_t outside = 0;; ++outside) {
        logChance += std::log(static_cast<double>(count - outside) / static_cast<double>(outside + 1));
        tail += std::exp(logChance);
        if (tail > kTail) {
            return outside;
        }
    }
}

/// Half the width of Student's interval, for 2 to 5 values.
double studentHalfWidth(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values) {
        squares += (value - mean) * (value - mean);
    }
    return studentQuantile(2 * kTail, static_cast<int>(values.size()) - 1) * std::sqrt(squares / (count - 1) / count);
}

} // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

Estimate estimateMedian(std::vector<double> values) {
    std::ranges::sort(values);
    const double centre = median(values);
    if (values.size() == 1) {
        return {centre, centre, centre};
    }
    if (values.size() >= kLeastForRanks) {
        const std::size_t outside = valuesOutsideInterval(values.size());
        return {centre, values[outside], values[values.size() - 1 - outside]};
    }
    if (values.front() <= 0) {
        const double halfWidth = studentHalfWidth(values);
        return {centre, centre - halfWidth, centre + halfWidth};
    }
    std::ranges::transform(values, values.begin(), [](double value) { return std::log(value); });
    const double factor = std::exp(studentHalfWidth(values));
    return {centre, centre / factor, centre * factor};
}

Estimate estimateAcrossRounds(const std::vector<std::vector<double>>& rounds) {
    if (rounds.size() == 1) {
        return estimateMedian(rounds.front());
    }
    std::vector<double> medians(rounds.size());
    std::ranges::transform(rounds, medians.begin(), median);
    return estimateMedian(std::move(medians));
}

double relativeHalfWidth(const Estimate& estimate) {
    return (estimate.high - estimate.low) / 2 / std::abs(estimate.value);
}

} // namespace opscope
