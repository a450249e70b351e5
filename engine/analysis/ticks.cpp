#include "engine/analysis/ticks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace opscope {

double roundStep(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

std::string timeAtTick(double ns, double stepNs, double largestNs) {
    constexpr std::array kUnits{"ns", "µs", "ms", "s"};
    const int unit = std::clamp(static_cast<int>(std::log10(std::max(largestNs, 1.0)) / 3), 0, 3);
    const double scale = std::pow(1000, unit);
    const int decimals = std::max(0, static_cast<int>(std::ceil(std::log10(scale / stepNs) - 1e-9)));
    return fmt::format("{:.{}f} {}", ns / scale, decimals, kUnits.at(static_cast<std::size_t>(unit)));
}

} // namespace opscope
