#pragma once

#include "engine/analysis/scaling.h"

#include <optional>

namespace opscope::views {

/// A point of a plot, with or without a figure.
struct Stop {
    PointId id{};
    double x = 0;
    /// Points without a figure stand above all others.
    double value = 0;
};

/// Where an arrow key, Home or End leads: along the series, or up and down to the next curve of that measure. Nothing
/// at the edge, and the first point if `from` is not in the plot.
std::optional<Stop> stepFrom(const Scaling& scaling, Measure measure, std::optional<PointId> from, int key);

} // namespace opscope::views
