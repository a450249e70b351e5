#include "engine/measure/point_names.h"

#include "engine/devices/host_device.h"
#include "engine/workload/json_access.h"

#include <algorithm>

namespace opscope {

std::string formatParamValue(const JsonValue& value) {
    const auto* word = value.as<std::string>();
    return word != nullptr ? *word : toJson(value);
}

std::string describeSweptParams(const Params& params, const Sweep& sweep) {
    std::string text;
    for (const SweepAxis& axis : sweep) {
        if (const JsonValue* value = findKey(params, axis.param)) {
            text += (text.empty() ? "" : ", ") + axis.param + "=" + formatParamValue(*value);
        }
    }
    return text;
}

std::string deviceLabel(const std::string& name, std::string_view kind) {
    return name != kHostDeviceName && kind == "cpu" ? name + " (on the CPU)" : name;
}

std::string deviceLabel(const std::string& name, const Session& session) {
    const JsonValue* entry = findKey(session.machine, "devices");
    const JsonList* devices = entry != nullptr ? entry->as<JsonList>() : nullptr;
    if (devices == nullptr) {
        return name;
    }
    for (const JsonValue& device : *devices) {
        if (textUnder(device, "name") == name) {
            return deviceLabel(name, textUnder(device, "kind"));
        }
    }
    return name;
}

bool runsInPython(const Point& point) {
    return point.strategy.find('/') != std::string::npos;
}

std::string frameworkVersion(const Point& point, const Session& session) {
    const std::string key = point.strategy.substr(0, point.strategy.find('/')) + "_version";
    const JsonValue* version = runsInPython(point) ? findKey(session.machine, key) : nullptr;
    return version != nullptr ? formatParamValue(*version) : "";
}

const Point* fastestRival(const Point& point, const Session& session) {
    const auto found = std::ranges::find_if(session.points, [&](const Point& other) {
        return point.excessNs && other.excessNs == 0 && point.timeNs->value - other.timeNs->value == *point.excessNs;
    });
    return found == session.points.end() ? nullptr : &*found;
}

std::string describePoint(const Point& point, const Sweep& sweep) {
    return point.strategy + (point.device == kHostDeviceName ? "" : " on " + point.device) +
           (sweep.empty() ? "" : " at " + describeSweptParams(point.params, sweep));
}

} // namespace opscope
