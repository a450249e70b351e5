#pragma once

#include "engine/store/session.h"

#include <span>
#include <string>
#include <vector>

namespace opscope {

/// The order in which a round visits the points: small inputs and small parameter values first, so that they can
/// forecast the large ones. Points with the same parameters stay together and in their order.
std::vector<std::size_t> visitingOrder(std::span<const Point> points);

/// The reason to skip `next`, if points of its series that differ only by a smaller value of one parameter show that
/// it will not fit the budget. Otherwise nothing: in doubt, it is tried.
std::string forecastOverrun(const Point& next, std::span<const Point> measured, double budgetNs);

} // namespace opscope
