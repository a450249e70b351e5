#pragma once

#include "engine/analysis/scaling.h"

#include <optional>
#include <vector>

// Both kinds of crossing lie on the straight line between two neighbouring points as the plots draw it: sizes and
// times count by their logarithms. Nothing is extrapolated, and an axis of words has no crossings.

namespace opscope {

/// The size at which overhead last crosses half the time, between points whose intervals lie clear of half.
std::optional<double> breakEven(const Series& series, const ScalingAxis& axis);

/// Past `x` the series `winner` is faster than `loser`; before it, slower.
struct Crossover {
    std::size_t winner = 0;
    std::size_t loser = 0;
    double x = 0;
    double timeNs = 0;
    /// The winner is the fastest of all at the next size.
    bool takesLead = false;
};

/// Only where the order is clear on both sides, so that two curves that run together give none. Those that take the
/// lead come first, and then those within one strategy. Curves that share neither strategy nor device cross all the
/// time and to no purpose, so they count only for the lead.
std::vector<Crossover> crossovers(const Scaling& scaling);

} // namespace opscope
