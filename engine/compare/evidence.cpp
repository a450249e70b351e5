#include "engine/compare/evidence.h"

#include "engine/measure/statistics.h"

#include <cmath>

namespace opscope {

std::optional<Evidence> weighRounds(std::span<const RoundTimes> before, std::span<const RoundTimes> after,
                                    bool /*arePaired*/) {
    if (std::ssize(before) < kLeastRounds || std::ssize(after) < kLeastRounds) {
        return std::nullopt;
    }
    Evidence evidence{.degreesOfFreedom = static_cast<int>(before.size() + after.size() - 2)};
    for (const auto& [rounds, sign] : {std::pair{before, -1.0}, {after, 1.0}}) {
        const auto count = static_cast<double>(rounds.size());
        double mean = 0;
        double squares = 0;
        for (const RoundTimes& round : rounds) {
            mean += std::log(median(round.callNs)) / count;
        }
        for (const RoundTimes& round : rounds) {
            squares += std::pow(std::log(median(round.callNs)) - mean, 2);
        }
        evidence.logRatio += sign * mean;
        evidence.standardError = std::sqrt(std::pow(evidence.standardError, 2) + (squares / (count - 1) / count));
    }
    return evidence;
}

} // namespace opscope
