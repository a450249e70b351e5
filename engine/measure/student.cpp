#include "engine/measure/student.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace opscope {
namespace {

/// For whole degrees of freedom the distribution is a finite series in the angle whose tangent is t / sqrt(degrees).
double twoTailsAt(double angle, int degrees) {
    const bool isOdd = degrees % 2 == 1;
    const double cosine = std::cos(angle);
    double term = isOdd ? cosine : 1;
    double sum = 0;
    for (int power = isOdd ? 1 : 0; power < degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    const double series = std::sin(angle) * sum;
    return std::max(0.0, 1 - (isOdd ? 2 * (angle + series) / std::numbers::pi : series));
}

} // namespace

double studentQuantile(double chance, int degrees) {
    constexpr int kHalvings = 50;
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < kHalvings; ++step) {
        const double middle = std::midpoint(low, high);
        (twoTailsAt(middle, degrees) > chance ? low : high) = middle;
    }
    return std::tan(high) * std::sqrt(degrees);
}

} // namespace opscope
