#pragma once

#include <span>
#include <string>

namespace opscope {

struct RunSettings;

/// How one point of a run has gone so far.
struct PointPace {
    bool isFinished = false;
    int rounds = 0;
    double lastRoundNs = 0;
    /// Of its budget.
    double spentNs = 0;
};

/// A forecast. A point goes on at its own pace, and one that has had no round yet at the mean pace of the others.
double forecastTimeLeftNs(std::span<const PointPace> points, const RunSettings& settings);

/// "about 40 s left", no more exact than the forecast deserves.
std::string timeLeftText(double ns);

} // namespace opscope
