#include "engine/analysis/point_traits.h"

#include "engine/analysis/trace_overview.h"
#include "engine/measure/point_names.h"

#include <algorithm>
#include <functional>

namespace opscope {

bool PointTrait::varies() const {
    return std::ranges::adjacent_find(valueOfPoint, std::not_equal_to()) != valueOfPoint.end();
}

std::vector<PointTrait> traitsOf(const Session& session) {
    std::vector<PointTrait> traits;
    const auto add = [&](const std::string& name, bool isNumber, const auto& valueOf) {
        PointTrait& trait = traits.emplace_back(PointTrait{name, isNumber, {}});
        std::ranges::transform(session.points, std::back_inserter(trait.valueOfPoint), valueOf);
    };
    for (const auto& param : session.workload.params) {
        add(param.first, true, [&](const Point& point) {
            const JsonValue* value = findKey(point.params, param.first);
            return formatParamValue(value != nullptr ? *value : param.second);
        });
    }
    add("strategy", false, &Point::strategy);
    add("device", false, [&](const Point& point) { return deviceLabel(point.device, session); });
    if (!isTrace(session)) {
        add("threads", true, [](const Point& point) { return std::to_string(point.threads); });
        add("data", false, &Point::data);
    }
    return traits;
}

} // namespace opscope
