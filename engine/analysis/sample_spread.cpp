#include "engine/analysis/sample_spread.h"

#include "engine/measure/statistics.h"
#include "engine/store/session_writer.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// Tukey's fence for values that are far out, in distances between the quartiles.
constexpr double kFence = 3;
constexpr double kLeastBins = 6;
constexpr double kMostBins = 32;

} // namespace

SampleSpread spreadOf(std::span<const SampleSeries> samples) {
    SampleSpread spread;
    std::vector<double> all;
    for (const SampleSeries& series : samples) {
        if (series.kind == "call" && !series.timesNs.empty()) {
            spread.rounds.push_back(
                {series.round, series.process, series.calls, series.timesNs, median(series.timesNs)});
            all.insert(all.end(), series.timesNs.begin(), series.timesNs.end());
        }
    }
    if (all.empty()) {
        return spread;
    }
    std::ranges::sort(all);
    const double lower = all[all.size() / 4];
    const double upper = all[all.size() * 3 / 4];
    spread.count = static_cast<int>(all.size());
    spread.slowestNs = all.back();
    spread.lowNs = all.front();
    spread.highNs = std::max(*std::prev(std::ranges::upper_bound(all, upper + (kFence * (upper - lower)))),
                             std::ranges::max(spread.rounds, {}, &RoundSamples::medianNs).medianNs);
    if (spread.highNs == spread.lowNs) {
        const double room = std::max(std::abs(spread.lowNs) / 100, 1e-3);
        spread.lowNs -= room;
        spread.highNs += room;
    }
    const double bins = std::clamp(std::ceil(2 * std::sqrt(spread.count)), kLeastBins, kMostBins);
    spread.bins.resize(static_cast<std::size_t>(bins));
    for (const double ns : all) {
        const double bin = (ns - spread.lowNs) / (spread.highNs - spread.lowNs) * bins;
        ++(ns > spread.highNs ? spread.beyond : spread.bins[static_cast<std::size_t>(std::min(bin, bins - 1))]);
    }
    return spread;
}

} // namespace opscope
