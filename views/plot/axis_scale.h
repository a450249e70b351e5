#pragma once

#include "engine/analysis/scaling.h"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace opscope::views {

/// The range and the labelled ticks of one axis.
struct AxisScale {
    double low = 0;
    double high = 1;
    bool isLogarithmic = false;
    std::map<double, std::string> ticks;
    /// A logarithmic axis has no zero, so it gets a row of its own for values of 0 or less.
    std::optional<double> zeroRow;

    /// Where a value is drawn.
    double place(double value) const;
    /// From 0 at the low end to 1 at the high end, and back.
    double fractionOf(double value) const;
    double valueAt(double fraction) const;
};

/// The part of an axis that is in sight, in fractions of the whole.
struct Zoom {
    double start = 0;
    double length = 1;

    bool isWhole() const { return length >= 1; }
    /// `around` is a fraction of what is in sight, and stays where it is.
    Zoom magnified(double factor, double around) const;
    /// By a fraction of what is in sight.
    Zoom shifted(double by) const;
};

AxisScale sizeScale(const ScalingAxis& axis, const std::set<double>& sizes, Zoom zoom = {});
AxisScale sizeScale(const Scaling& scaling, Zoom zoom = {});
AxisScale valueScale(const std::set<double>& values, Measure measure);
/// It holds the points in sight, and the next on each side, to which the curves run on.
AxisScale valueScale(const Scaling& scaling, Measure measure, const AxisScale& sizes);

/// For ratios, which must be positive. It holds 1.
AxisScale ratioScale(double least, double most);

/// An x as the axis writes it: "4K", "16 KiB", "0.25" or a word.
std::string sizeText(const ScalingAxis& axis, double x);
/// The same to two digits, for a size that was interpolated.
std::string roughSizeText(const ScalingAxis& axis, double x);
/// With its unit.
std::string figureText(Measure measure, double value);

} // namespace opscope::views
