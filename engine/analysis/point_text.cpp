#include "engine/analysis/point_text.h"

#include "engine/analysis/session_points.h"
#include "engine/edit/value_text.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"

#include <fmt/core.h>

namespace opscope {

std::string threadsAndData(const Session& session, const Point& point) {
    std::string text;
    if (varies(session, &Point::threads)) {
        text += fmt::format(", {} thread{}", point.threads, point.threads == 1 ? "" : "s");
    }
    if (varies(session, &Point::data)) {
        text += fmt::format(", {} data", point.data);
    }
    return text;
}

std::string wayOfRunning(const Session& session, const Point& point) {
    return point.strategy + (varies(session, &Point::device) ? " on " + point.device : "") +
           threadsAndData(session, point);
}

std::string paramText(const JsonValue& value) {
    const auto* integer = value.as<std::int64_t>();
    return integer == nullptr ? valueText(value) : groupedDigits(*integer);
}

std::string pointCaption(const Session& session, const Point& point) {
    std::string text =
        fmt::format("{} on {}{}", point.strategy, deviceLabel(point.device, session), threadsAndData(session, point));
    std::string_view lead = " at ";
    for (const SweepAxis& axis : session.workload.sweep) {
        text += fmt::format("{}{} = {}", lead, axis.param, paramText(paramOf(point.params, axis.param)));
        lead = ", ";
    }
    return text;
}

std::string statusText(const Point& point) {
    return fmt::format("{}: {}", statusName(point.status), point.reason);
}

} // namespace opscope
