#include "views/scaling/axis_scale.h"

#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace opscope::views {
namespace {

constexpr double kMostSizeTicks = 7;
constexpr double kMostValueTicks = 7;
/// Room at each end of an axis, so that no point is cut in half.
constexpr double kPadding = 0.035;

void pad(AxisScale& scale) {
    if (scale.isLogarithmic) {
        const double factor = scale.high > scale.low ? std::pow(scale.high / scale.low, kPadding) : 2;
        scale.low /= factor;
        scale.high *= factor;
    } else {
        const double margin = scale.high > scale.low ? (scale.high - scale.low) * kPadding : 1;
        scale.low -= margin;
        scale.high += margin;
    }
}

std::set<double> valuesOf(const Scaling& scaling, Measure measure) {
    std::set<double> values;
    for (const Series& series : scaling.series) {
        for (const SeriesPoint& point : series.points) {
            if (const auto estimate = point.estimate(measure)) {
                values.insert(estimate->value);
            }
        }
    }
    return values;
}

AxisScale shareScale(const std::set<double>& values) {
    AxisScale scale;
    if (!values.empty()) {
        scale.low = std::min(0.0, *values.begin());
        scale.high = std::max(1.0, *values.rbegin());
    }
    const double step = 0.25 * std::ceil((scale.high - scale.low) / 2);
    for (int index = static_cast<int>(std::ceil(scale.low / step)); index * step <= scale.high; ++index) {
        scale.ticks[index * step] = fmt::format("{:.0f}%", index * step * 100);
    }
    return scale;
}

AxisScale timeScale(const std::set<double>& values, const std::string& zeroLabel) {
    const auto firstPositive = values.upper_bound(0);
    const bool hasPositive = firstPositive != values.end();
    const int lowest = hasPositive ? static_cast<int>(std::floor(std::log10(*firstPositive))) : 0;
    const int highest =
        std::max(lowest + 1, hasPositive ? static_cast<int>(std::ceil(std::log10(*values.rbegin()))) : 0);
    const int stride = static_cast<int>(std::ceil((highest - lowest) / kMostValueTicks));

    AxisScale scale{.low = std::pow(10, lowest), .high = std::pow(10, highest), .isLogarithmic = true};
    for (int decade = lowest; decade <= highest; decade += stride) {
        const double ns = std::pow(10, decade);
        scale.ticks[ns] = formatDuration(ns);
        if (highest - lowest <= 2 && decade < highest) {
            scale.ticks[3 * ns] = formatDuration(3 * ns);
        }
    }
    if (firstPositive != values.begin()) {
        scale.low /= std::pow(scale.high / scale.low, 1 / kMostValueTicks);
        scale.zeroRow = scale.low;
        scale.ticks[scale.low] = zeroLabel;
    }
    return scale;
}

} // namespace

double AxisScale::place(double value) const {
    return std::clamp(value, zeroRow.value_or(low), high);
}

AxisScale sizeScale(const Scaling& scaling) {
    std::set<double> sizes;
    for (const Series& series : scaling.series) {
        for (const SeriesPoint& point : series.points) {
            sizes.insert(point.x);
        }
    }
    if (sizes.empty()) {
        return {};
    }
    AxisScale scale{.low = *sizes.begin(), .high = *sizes.rbegin(), .isLogarithmic = scaling.axis.isLogarithmic};
    // The ticks are the measured sizes, less those that would crowd the one before.
    const auto along = [&](double x) { return scale.isLogarithmic ? std::log(x) : x; };
    const double gap = (along(scale.high) - along(scale.low)) / kMostSizeTicks;
    for (const double x : sizes) {
        if (scale.ticks.empty() || along(x) - along(scale.ticks.rbegin()->first) >= gap * 0.999) {
            scale.ticks[x] = sizeText(scaling.axis, x);
        }
    }
    pad(scale);
    return scale;
}

AxisScale valueScale(const Scaling& scaling, Measure measure) {
    const std::set<double> values = valuesOf(scaling, measure);
    AxisScale scale = measure == Measure::OverheadShare
                          ? shareScale(values)
                          : timeScale(values, measure == Measure::Excess ? "fastest" : "≤ 0");
    pad(scale);
    return scale;
}

std::string sizeText(const ScalingAxis& axis, double x) {
    if (x >= 0 && x < static_cast<double>(axis.words.size())) {
        return axis.words[static_cast<std::size_t>(x)];
    }
    return x >= 1 && x == std::floor(x) ? formatCount(x) : fmt::format("{:.3g}", x);
}

std::string roughSizeText(const ScalingAxis& axis, double x) {
    const double unit = x == 0 ? 1 : std::pow(10, std::floor(std::log10(std::abs(x))) - 1);
    return sizeText(axis, std::round(x / unit) * unit);
}

} // namespace opscope::views
