#include "views/plot/axis_scale.h"

#include "engine/analysis/pipeline.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kMostSizeTicks = 7;
/// Their labels are longer.
constexpr double kMostByteTicks = 4;
constexpr double kMostValueTicks = 7;
/// Room at each end of an axis, so that no point is cut in half.
constexpr double kPadding = 0.035;
constexpr double kShortestZoom = 0.05;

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

std::set<double> valuesOf(const Scaling& scaling, Measure measure, const AxisScale& sizes) {
    std::set<double> values;
    for (const Series& series : scaling.series) {
        std::vector<std::pair<double, double>> curve;
        for (const SeriesPoint& point : series.points) {
            if (const auto estimate = point.estimate(measure)) {
                curve.emplace_back(point.x, estimate->value);
            }
        }
        for (std::size_t index = 0; index < curve.size(); ++index) {
            const double before = curve[index == 0 ? 0 : index - 1].first;
            const double after = curve[std::min(index + 1, curve.size() - 1)].first;
            if (after >= sizes.low && before <= sizes.high) {
                values.insert(curve[index].second);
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

/// Round values from the last that is `least` or less to the first that is `most` or more. There are two at least.
std::vector<double> roundValues(double least, double most, bool isBinary) {
    const double decades = std::log10(most / least);
    double base = decades < 3 ? 2 : 4;
    std::vector<double> factors{1};
    if (!isBinary) {
        base = 10;
        factors = decades < 0.7   ? std::vector{1., 1.5, 2., 3., 5., 7.}
                  : decades < 1.8 ? std::vector{1., 2., 5.}
                                  : factors;
    }
    std::vector<double> values;
    for (int power = static_cast<int>(std::floor(std::log(least) / std::log(base))) - 1;; ++power) {
        for (const double factor : factors) {
            const double value = factor * std::pow(base, power);
            if (value <= least) {
                values.clear();
            }
            values.push_back(value);
            if (value >= most && values.size() > 1) {
                return values;
            }
        }
    }
}

AxisScale logScale(const std::set<double>& values, Measure measure) {
    const auto firstPositive = values.upper_bound(0);
    const bool hasPositive = firstPositive != values.end();
    const std::vector<double> round = roundValues(hasPositive ? *firstPositive : 1, hasPositive ? *values.rbegin() : 1,
                                                  measure == Measure::PeakMemory);
    AxisScale scale{.low = round.front(), .high = round.back(), .isLogarithmic = true};
    const auto stride = static_cast<std::size_t>(std::ceil(static_cast<double>(round.size() - 1) / kMostValueTicks));
    for (std::size_t index = 0; index < round.size() && hasPositive; index += stride) {
        scale.ticks[round[index]] = figureText(measure, round[index]);
    }
    if (firstPositive != values.begin()) {
        scale.low /= std::pow(scale.high / scale.low, 1 / kMostValueTicks);
        scale.zeroRow = scale.low;
        scale.ticks[scale.low] = measure == Measure::Excess ? "fastest" : "≤ 0";
    }
    return scale;
}

} // namespace

double AxisScale::place(double value) const {
    return std::clamp(value, zeroRow.value_or(low), high);
}

double AxisScale::fractionOf(double value) const {
    return isLogarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double AxisScale::valueAt(double fraction) const {
    return isLogarithmic ? low * std::pow(high / low, fraction) : std::lerp(low, high, fraction);
}

Zoom Zoom::magnified(double factor, double around) const {
    const double next = std::clamp(length / factor, kShortestZoom, 1.0);
    return Zoom{start + (around * (length - next)), next}.shifted(0);
}

Zoom Zoom::shifted(double by) const {
    return {std::clamp(start + (by * length), 0.0, 1 - length), length};
}

AxisScale sizeScale(const Scaling& scaling, Zoom zoom) {
    std::set<double> sizes;
    for (const Series& series : scaling.series) {
        for (const SeriesPoint& point : series.points) {
            sizes.insert(point.x);
        }
    }
    for (const MissingPoint& point : scaling.missing) {
        if (point.x > 0 || !scaling.axis.isLogarithmic) {
            sizes.insert(point.x);
        }
    }
    return sizeScale(scaling.axis, sizes, zoom);
}

AxisScale sizeScale(const ScalingAxis& axis, const std::set<double>& sizes, Zoom zoom) {
    if (sizes.empty()) {
        return {};
    }
    AxisScale whole{.low = *sizes.begin(), .high = *sizes.rbegin(), .isLogarithmic = axis.isLogarithmic};
    pad(whole);
    AxisScale scale{whole.valueAt(zoom.start), whole.valueAt(zoom.start + zoom.length), whole.isLogarithmic};
    // The ticks are the measured sizes, less those that would crowd the one before.
    const double mostTicks = axis.unit == SizeUnit::Bytes ? kMostByteTicks : kMostSizeTicks;
    const double gap = 0.999 / (1 + (2 * kPadding)) / mostTicks;
    for (const double x : sizes) {
        if (x >= scale.low && x <= scale.high &&
            (scale.ticks.empty() || scale.fractionOf(x) - scale.fractionOf(scale.ticks.rbegin()->first) >= gap)) {
            scale.ticks[x] = sizeText(axis, x);
        }
    }
    if (scale.ticks.empty() && axis.words.empty()) {
        scale.ticks[scale.valueAt(0.5)] = "≈ " + roughSizeText(axis, scale.valueAt(0.5));
    }
    return scale;
}

AxisScale valueScale(const Scaling& scaling, Measure measure, const AxisScale& sizes) {
    std::set<double> values = valuesOf(scaling, measure, sizes);
    if (measure == Measure::SpeedUp) {
        values.insert(1);
    }
    return valueScale(values, measure);
}

AxisScale valueScale(const std::set<double>& values, Measure measure) {
    AxisScale scale = measure == Measure::OverheadShare ? shareScale(values) : logScale(values, measure);
    pad(scale);
    return scale;
}

AxisScale ratioScale(double least, double most) {
    AxisScale scale{.low = std::min(least, 1.0), .high = std::max(most, 1.0), .isLogarithmic = true};
    pad(scale);
    // The rounder a ratio is, the earlier it gets its chance of a place.
    constexpr std::array kRatios{1.0, 1e4, 1e-4, 1e3, 1e-3, 100.0, 0.01, 10.0, 0.1, 2.0,  0.5,  5.0,  0.2, 1.5,
                                 3.0, 0.3, 1.2,  0.8, 0.7,  1.1,   0.9,  1.3,  0.6, 1.05, 0.95, 1.02, 0.98};
    for (const double ratio : kRatios) {
        const auto crowds = [&](const auto& tick) {
            return std::abs(scale.fractionOf(tick.first) - scale.fractionOf(ratio)) < 1 / (kMostValueTicks + 2);
        };
        if (ratio >= scale.low && ratio <= scale.high && std::ranges::none_of(scale.ticks, crowds)) {
            scale.ticks[ratio] = fmt::format("{:g}×", ratio);
        }
    }
    return scale;
}

std::string sizeText(const ScalingAxis& axis, double x) {
    if (x >= 0 && x < static_cast<double>(axis.words.size())) {
        return axis.words[static_cast<std::size_t>(x)];
    }
    if (axis.unit == SizeUnit::Bytes) {
        return formatBytes(std::llround(x));
    }
    return x >= 1 && x == std::floor(x) ? formatCount(x) : fmt::format("{:.3g}", x);
}

std::string roughSizeText(const ScalingAxis& axis, double x) {
    const double unit = x == 0 ? 1 : std::pow(10, std::floor(std::log10(std::abs(x))) - 1);
    return sizeText(axis, std::round(x / unit) * unit);
}

std::string figureText(Measure measure, double value) {
    switch (measure) {
    case Measure::OverheadShare:
        return fmt::format("{:.1f}%", value * 100);
    case Measure::Throughput:
        return formatRate(value);
    case Measure::SpeedUp:
        return (value >= 1 ? formatCount(std::nextafter(value, 0.0)) : fmt::format("{:.2g}", value)) + "×";
    case Measure::PeakMemory:
        return formatBytes(std::llround(value));
    default:
        return formatDuration(value);
    }
}

} // namespace opscope::views
