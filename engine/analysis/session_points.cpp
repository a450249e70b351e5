#include "engine/analysis/session_points.h"

#include "engine/devices/host_device.h"

#include <tuple>

namespace opscope {

const Point* findPoint(const Session& session, PointId id) {
    const auto point = std::ranges::find(session.points, id, &Point::id);
    return point == session.points.end() ? nullptr : &*point;
}

const Point* defaultPoint(const Session& session) {
    const auto best = std::ranges::max_element(session.points, {}, [&](const Point& point) {
        const auto ownValues = std::ranges::count_if(
            session.workload.params, [&](const auto& own) { return paramOf(point.params, own.first) == own.second; });
        return std::tuple(hasTime(point), ownValues, point.device != kHostDeviceName);
    });
    return best == session.points.end() ? nullptr : &*best;
}

JsonValue paramOf(const Params& params, std::string_view name) {
    const JsonValue* value = findKey(params, name);
    return value == nullptr ? JsonValue() : *value;
}

} // namespace opscope
