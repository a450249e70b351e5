#pragma once

#include "engine/analysis/scaling.h"

#include <optional>
#include <string>

namespace opscope {

/// A series' time as a fixed cost plus a cost for each unit of x.
struct CostFit {
    /// Each is there only if its 95% interval lies above zero.
    std::optional<Estimate> fixedNs;
    std::optional<Estimate> perUnitNs;
    /// The sizes that the line goes through. Larger ones are left out where they bend away, as past a cache.
    double fromX = 0;
    double toX = 0;
    int points = 0;
    /// The furthest that any of them lies from the line, as a share of its time.
    double misfit = 0;
    /// Why a figure is missing, or sizes were left out.
    std::string note;
};

/// Least squares on relative errors, so that small sizes count as much as large ones. It needs four sizes that span a
/// factor of four, each within a quarter of the line or with the line inside its interval.
CostFit fitCosts(const Series& series, const ScalingAxis& axis);

/// How many calls it takes for a shorter call to repay a longer set-up.
struct Payback {
    /// Planning, and compiling with an empty cache. Nothing if every kernel came from the cache.
    std::optional<double> setupNs;
    bool compiles = false;
    /// 0 if its set-up is no longer than the baseline's. Nothing unless its calls are clearly the shorter.
    std::optional<double> calls;
    /// Why there is no number of calls.
    std::string note;
};

/// One compile serves a sweep, so a point that found its kernels in the cache is charged the set-up of the point of
/// its strategy and device that compiled them. Set-up is timed once, so the result is rough.
Payback paybackOf(const Session& session, const Point& point, const Point& baseline);

struct SeriesCosts {
    /// Its place in Scaling::series.
    std::size_t series = 0;
    CostFit fit;
    /// The series' point at the chosen size, if it has one.
    std::optional<PointId> point;
    Payback payback;
};

/// For each series, with the payback over the slice's baseline at the value that `at` has of the slice's parameter.
std::vector<SeriesCosts> costsOf(const Session& session, const Scaling& scaling, const Point& at);

} // namespace opscope
