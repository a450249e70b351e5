#include "engine/analysis/slider_stops.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string>
#include <type_traits>

namespace opscope {
namespace {

constexpr double kReach = 64;

/// 1, 2, 3, 4, 6, 8, 12, 16 and so on for integers, and …, 0.5, 1, 2, 5, 10, … for floats.
template <class Number>
std::vector<Number> roundNumbers() {
    std::vector<Number> numbers;
    if constexpr (std::is_integral_v<Number>) {
        for (Number power = 1; power < std::numeric_limits<Number>::max() / 2; power *= 2) {
            numbers.insert(numbers.end(), {power, power + power / 2});
        }
    } else {
        for (int exponent = -12; exponent <= 12; ++exponent) {
            for (const char* digit : {"1e", "2e", "5e"}) {
                // Unlike a product, this is the very number that a person would type.
                numbers.push_back(std::stod(digit + std::to_string(exponent)));
            }
        }
    }
    return numbers;
}

template <class Number>
JsonList numberStops(Number own, const JsonList& swept) {
    std::set<Number> stops{own};
    for (const JsonValue& value : swept) {
        if (const auto* same = value.as<Number>()) {
            stops.insert(*same);
        } else if (const auto* whole = value.as<std::int64_t>()) {
            stops.insert(static_cast<Number>(*whole));
        }
    }
    auto low = static_cast<double>(*stops.begin());
    auto high = static_cast<double>(*stops.rbegin());
    if (stops.size() == 1) {
        high = own == 0 ? kReach : std::max(low / kReach, low * kReach);
        low = std::min(low / kReach, low * kReach);
    }
    // A range that reaches zero holds endless small numbers.
    const double smallest = low <= 0 && high >= 0 && !std::is_integral_v<Number> ? std::max(-low, high) / 1000 : 0;
    for (const Number size : roundNumbers<Number>()) {
        for (const Number number : {size, -size}) {
            if (const auto place = static_cast<double>(number);
                place >= low && place <= high && std::abs(place) >= smallest) {
                stops.insert(number);
            }
        }
    }
    return {stops.begin(), stops.end()};
}

} // namespace

JsonList sliderStops(const Workload& workload, std::string_view param) {
    const JsonValue* own = findKey(workload.params, param);
    if (own == nullptr) {
        return {};
    }
    const auto axis = std::ranges::find(workload.sweep, param, &SweepAxis::param);
    JsonList swept = axis == workload.sweep.end() ? JsonList() : axis->values;
    if (const auto* whole = own->as<std::int64_t>()) {
        return numberStops(*whole, swept);
    }
    if (const auto* number = own->as<double>()) {
        return numberStops(*number, swept);
    }
    if (own->as<bool>() != nullptr) {
        return {JsonValue(false), JsonValue(true)};
    }
    swept.push_back(*own);
    JsonList stops;
    for (const JsonValue& value : swept) {
        if (value.index() == own->index() && std::ranges::count(stops, value) == 0) {
            stops.push_back(value);
        }
    }
    return stops;
}

} // namespace opscope
