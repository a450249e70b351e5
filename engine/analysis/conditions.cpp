#include "engine/analysis/conditions.h"

#include "engine/analysis/trace_overview.h"
#include "engine/frameworks/ways.h"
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

std::string frameworksOf(const Session& session) {
    std::set<std::string_view> seen;
    std::vector<std::string> names;
    for (const Point& point : session.points) {
        const std::string_view framework = std::string_view(point.strategy).substr(0, point.strategy.find('/'));
        if (runsInPython(point) && point.status != PointStatus::Skipped && seen.insert(framework).second) {
            const Way* way = findWay(point.strategy);
            const std::string version = frameworkVersion(point, session);
            names.push_back(std::string(way != nullptr ? infoOf(way->framework).title : "Python") +
                            (version.empty() ? "" : " " + version));
        }
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string conditionsOf(const Session& session) {
    if (isTrace(session)) {
        return "Recorded by PyTorch's profiler on " + tracedDevices(session);
    }
    std::set<std::string> devices;
    for (const Point& point : session.points) {
        devices.insert(deviceLabel(point.device, session));
    }
    const std::string inPython = frameworksOf(session);
    return fmt::format("{} · {}{}", fmt::join(devices, ", "), dataModeOf(session),
                       inPython.empty() ? "" : " · " + inPython);
}

} // namespace opscope
