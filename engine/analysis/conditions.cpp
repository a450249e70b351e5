#include "engine/analysis/conditions.h"

#include "engine/analysis/trace_overview.h"
#include "engine/measure/point_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace opscope {

std::string dataModeOf(const Session& session) {
    if (session.points.empty()) {
        return {};
    }
    if (std::ranges::count(session.points, session.points.front().data, &Point::data) < std::ssize(session.points)) {
        return "resident and host data";
    }
    return session.points.front().data == "host" ? "data from and to host memory" : "data resident on the device";
}

std::string conditionsOf(const Session& session) {
    if (isTrace(session)) {
        return "Recorded by PyTorch's profiler on " + tracedDevices(session);
    }
    std::set<std::string> devices;
    for (const Point& point : session.points) {
        devices.insert(deviceLabel(point.device, session));
    }
    return fmt::format("{} · {}", fmt::join(devices, ", "), dataModeOf(session));
}

} // namespace opscope
