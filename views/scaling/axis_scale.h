#pragma once

#include "engine/analysis/scaling.h"

#include <map>
#include <optional>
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

    /// Where a value is drawn. The range holds every point, but a wide interval ends at its edge.
    double place(double value) const;
};

AxisScale sizeScale(const Scaling& scaling);
AxisScale valueScale(const Scaling& scaling, Measure measure);

/// An x as the axis writes it: "4K", "0.25" or a word.
std::string sizeText(const ScalingAxis& axis, double x);
/// The same to two digits, for a size that was interpolated.
std::string roughSizeText(const ScalingAxis& axis, double x);

} // namespace opscope::views
