#include "engine/analysis/sweep_values.h"

#include "engine/analysis/scaling.h"
#include "engine/analysis/session_points.h"
#include "engine/workload/json_access.h"

#include <algorithm>

namespace opscope {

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

const Point* counterpartOn(const Session& session, const Point& point, const SweepSlice& slice) {
    const std::string& strategy = slice.strategy.empty() ? point.strategy : slice.strategy;
    Params params = point.params;
    for (const auto& [name, value] : slice.fixed) {
        setKey(params, name, name == slice.param ? paramOf(point.params, name) : value);
    }
    const auto found = std::ranges::find_if(session.points, [&](const Point& each) {
        return std::tie(each.strategy, each.device, each.threads, each.data, each.params) ==
               std::tie(strategy, point.device, point.threads, point.data, params);
    });
    return found == session.points.end() ? nullptr : &*found;
}

} // namespace opscope
