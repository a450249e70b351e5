#pragma once

#include <optional>
#include <span>
#include <vector>

namespace opscope {

/// The samples of one round of one point.
struct RoundTimes {
    std::vector<double> callNs;
    /// The yardstick before each sample and after the last. Empty if it was not taken, or says nothing here.
    std::vector<double> yardstickNs;
};

/// What the rounds say about the logarithm of a ratio of times.
struct Evidence {
    double logRatio = 0;
    double standardError = 0;
    int degreesOfFreedom = 1;
    /// The ratio of the yardsticks, if `logRatio` has been adjusted for it.
    std::optional<double> paceRatio;
};

/// The least number of rounds on each side that shows how they vary.
inline constexpr int kLeastRounds = 2;

/// Each round is one observation, since its samples share a process and a moment. Nothing with fewer than kLeastRounds.
std::optional<Evidence> weighRounds(std::span<const RoundTimes> before, std::span<const RoundTimes> after);

} // namespace opscope
