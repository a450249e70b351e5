#pragma once

#include "engine/store/session.h"

#include <vector>

namespace opscope {

/// Of one value or more.
double median(std::vector<double> values);

/// The median of independent values, with its 95% interval. From six values on, the ends are two of the values, and
/// hold for any distribution. Fewer give Student's interval, on a log scale if all are positive. One gives no width.
Estimate estimateMedian(std::vector<double> values);

/// The median of the rounds' medians, with the interval that their variation gives: samples of one round share a
/// process and a moment, so they are not independent. A single round has only the variation between its samples.
Estimate estimateAcrossRounds(const std::vector<std::vector<double>>& rounds);

/// Half the interval's width over the value.
double relativeHalfWidth(const Estimate& estimate);

} // namespace opscope
