#include "engine/analysis/sweep_values.h"

#include "engine/analysis/scaling.h"

#include <algorithm>

namespace opscope {

std::optional<double> numberIn(const JsonValue& value) {
    if (const auto* integer = value.as<std::int64_t>()) {
        return static_cast<double>(*integer);
    }
    const auto* number = value.as<double>();
    return number == nullptr ? std::nullopt : std::optional(*number);
}

JsonList risingValues(const SweepAxis& axis) {
    JsonList values;
    for (const JsonValue& value : axis.values) {
        if (std::ranges::count(values, value) == 0) {
            values.push_back(value);
        }
    }
    std::ranges::stable_sort(values, {}, [](const JsonValue& value) { return numberIn(value).value_or(0); });
    return values;
}

const SweepAxis* chooseAxis(const Sweep& sweep, std::string_view wanted) {
    auto axis = std::ranges::find(sweep, wanted, &SweepAxis::param);
    if (axis == sweep.end()) {
        axis = std::ranges::max_element(sweep, {}, [](const SweepAxis& each) {
            return std::tuple(each.values.size() > 1, !holdsWords(each), each.values.size());
        });
    }
    return axis == sweep.end() ? nullptr : &*axis;
}

} // namespace opscope
