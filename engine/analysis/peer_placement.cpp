#include "engine/analysis/peer_placement.h"

#include "engine/measure/point_names.h"

#include <algorithm>

namespace opscope {

const Point* ownCounterpart(const Session& session, const Point& point) {
    const auto found = std::ranges::find_if(session.points, [&](const Point& other) {
        return !runsInPython(other) && other.status == PointStatus::Ok && other.isTraced() &&
               other.params == point.params && other.device == point.device && other.threads == point.threads &&
               other.data == point.data;
    });
    return found == session.points.end() ? nullptr : &*found;
}

} // namespace opscope
