#include "engine/measure/point_names.h"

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

std::string describePoint(const Point& point, const Sweep& sweep) {
    return sweep.empty() ? point.strategy : point.strategy + " at " + describeSweptParams(point.params, sweep);
}

} // namespace opscope
