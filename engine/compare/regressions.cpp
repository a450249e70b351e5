#include "engine/compare/regressions.h"

#include "engine/compare/pairing.h"
#include "engine/measure/point_names.h"

#include <fmt/core.h>

namespace opscope {

std::vector<std::string> regressionsIn(const Comparison& comparison, double limit) {
    std::vector<std::string> found;
    for (const ComparedPoint& point : comparison.points) {
        if (point.verdict == Verdict::Slower && point.ratio.value > 1 + limit) {
            found.push_back(
                fmt::format("{} is {:.0f}% slower", describePair(comparison, point), 100 * (point.ratio.value - 1)));
        }
    }
    for (const auto& [before, after] : pairPoints(comparison.before, comparison.after, comparison.options).pairs) {
        if (before->status == PointStatus::Ok && after->status != PointStatus::Ok) {
            found.push_back(fmt::format("{} no longer has a time ({}: {})",
                                        describePoint(*after, comparison.after.workload.sweep),
                                        statusName(after->status), after->reason));
        }
    }
    return found;
}

} // namespace opscope
