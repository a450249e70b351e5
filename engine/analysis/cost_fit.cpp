#include "engine/analysis/cost_fit.h"

#include "engine/analysis/session_points.h"
#include "engine/measure/statistics.h"
#include "engine/measure/student.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace opscope {
namespace {

constexpr std::size_t kLeastPoints = 4;
constexpr double kLeastSpan = 4;
constexpr double kMostMisfit = 0.25;
/// Of a 95% interval.
constexpr double kMissChance = 0.05;

struct Line {
    Estimate fixedNs;
    Estimate perUnitNs;
    double misfit = 0;
    /// No point is both far from it and surely so.
    bool holds = true;
};

Line fitLine(std::span<const SeriesPoint> points) {
    const auto weightOf = [](const SeriesPoint& point) { return 1 / (point.timeNs.value * point.timeNs.value); };
    double weights = 0;
    double meanX = 0;
    double meanNs = 0;
    for (const SeriesPoint& point : points) {
        weights += weightOf(point);
        meanX += weightOf(point) * point.x;
        meanNs += weightOf(point) * point.timeNs.value;
    }
    meanX /= weights;
    meanNs /= weights;
    double spreadX = 0;
    double together = 0;
    for (const SeriesPoint& point : points) {
        spreadX += weightOf(point) * (point.x - meanX) * (point.x - meanX);
        together += weightOf(point) * (point.x - meanX) * (point.timeNs.value - meanNs);
    }
    const double slope = together / spreadX;
    const double intercept = meanNs - (slope * meanX);

    double misfit = 0;
    bool holds = true;
    double scatter = 0;
    double noise = 0;
    for (const SeriesPoint& point : points) {
        const double fittedNs = intercept + (slope * point.x);
        const double error = (fittedNs / point.timeNs.value) - 1;
        holds = holds &&
                (std::abs(error) <= kMostMisfit || (point.timeNs.low <= fittedNs && fittedNs <= point.timeNs.high));
        const double deviation = relativeHalfWidth(point.timeNs) / 2;
        misfit = std::max(misfit, std::abs(error));
        scatter += error * error / static_cast<double>(points.size() - 2);
        noise += deviation * deviation / static_cast<double>(points.size());
    }
    // A few points can fall on a line by luck, so the fit is never surer than they are.
    constexpr double kRounding = 1e-9;
    const double reach = studentQuantile(kMissChance, static_cast<int>(points.size()) - 2) *
                         std::max(std::sqrt(std::max(scatter, noise)), kRounding);
    const auto around = [](double value, double half) { return Estimate{value, value - half, value + half}; };
    return {around(intercept, reach * std::sqrt((1 / weights) + (meanX * meanX / spreadX))),
            around(slope, reach / std::sqrt(spreadX)), misfit, holds};
}

bool areEnough(std::span<const SeriesPoint> points) {
    return points.size() >= kLeastPoints && points.front().x >= 0 && points.back().x > 0 &&
           points.back().x >= kLeastSpan * points.front().x;
}

std::optional<Estimate> ifPositive(const Estimate& estimate) {
    return estimate.low > 0 ? std::optional(estimate) : std::nullopt;
}

std::string noteOn(const CostFit& fit, bool isCut) {
    if (!fit.fixedNs && !fit.perUnitNs) {
        return "the times are too uncertain to fit";
    }
    std::string note = isCut ? "larger sizes leave the line" : "";
    if (!fit.fixedNs || !fit.perUnitNs) {
        note += isCut ? "; " : "";
        note += fit.fixedNs ? "no growth shows above the noise" : "no fixed cost shows above the noise";
    }
    return note;
}

bool isAlike(const Point& point, const Point& other) {
    return other.strategy == point.strategy && other.device == point.device;
}

/// A point that finds its kernels loaded in the worker already counts none, so its series has to tell.
bool compiles(const Session& session, const Point& point) {
    return point.compiledKernels + point.cachedKernels > 0 ||
           std::ranges::any_of(session.points, [&](const Point& other) {
               return isAlike(point, other) && other.compiledKernels + other.cachedKernels > 0;
           });
}

bool isCold(const Point& point) {
    return point.compiledKernels > 0 && point.cachedKernels == 0;
}

std::optional<double> coldSetupNs(const Session& session, const Point& point) {
    if (isCold(point) || !compiles(session, point)) {
        return point.setupNs;
    }
    const auto cold = std::ranges::find_if(session.points,
                                           [&](const Point& other) { return isAlike(point, other) && isCold(other); });
    return cold == session.points.end() ? std::nullopt : cold->setupNs;
}

Payback setupOf(const Session& session, const Point& point) {
    return {.setupNs = coldSetupNs(session, point), .compiles = compiles(session, point)};
}

const Point* pointAt(const Session& session, const Series& series, const std::string& param, const Point& at) {
    for (const SeriesPoint& each : series.points) {
        const Point* point = findPoint(session, each.id);
        if (point != nullptr && paramOf(point->params, param) == paramOf(at.params, param)) {
            return point;
        }
    }
    return nullptr;
}

} // namespace

CostFit fitCosts(const Series& series, const ScalingAxis& axis) {
    std::span<const SeriesPoint> points = series.points;
    if (!axis.words.empty() || !areEnough(points)) {
        return {.note = "a fit needs four sizes that span a factor of four"};
    }
    for (; areEnough(points); points = points.first(points.size() - 1)) {
        const Line line = fitLine(points);
        if (line.holds && line.fixedNs.high >= 0 && line.perUnitNs.high >= 0) {
            CostFit fit{ifPositive(line.fixedNs), ifPositive(line.perUnitNs),      points.front().x,
                        points.back().x,          static_cast<int>(points.size()), line.misfit};
            fit.note = noteOn(fit, points.size() < series.points.size());
            return fit;
        }
    }
    return {.note = "the times do not lie on a rising straight line"};
}

Payback paybackOf(const Session& session, const Point& point, const Point& baseline) {
    Payback payback = setupOf(session, point);
    const std::optional<double> baselineSetupNs = coldSetupNs(session, baseline);
    if (point.id == baseline.id) {
        payback.note = "it is the baseline";
    } else if (!point.timeNs || !baseline.timeNs) {
        payback.note = "there is no time to compare";
    } else if (point.timeNs->low > baseline.timeNs->high) {
        payback.note = "its calls are slower than the baseline's";
    } else if (point.timeNs->high >= baseline.timeNs->low) {
        payback.note = "its calls are not clearly faster than the baseline's";
    } else if (!payback.setupNs || !baselineSetupNs) {
        payback.note = payback.compiles || compiles(session, baseline)
                           ? "kernels came from the cache, so this session did not time compiling"
                           : "set-up was not timed";
    } else {
        const double savedNs = baseline.timeNs->value - point.timeNs->value;
        payback.calls = std::ceil(std::max(*payback.setupNs - *baselineSetupNs, 0.0) / savedNs);
    }
    return payback;
}

std::vector<SeriesCosts> costsOf(const Session& session, const Scaling& scaling, const Point& at) {
    const auto base = std::ranges::find(scaling.series, scaling.slice.baseline, &Series::label);
    const Point* baseline = base == scaling.series.end() ? nullptr : pointAt(session, *base, scaling.slice.param, at);
    std::vector<SeriesCosts> all;
    for (const Series& series : scaling.series) {
        SeriesCosts costs{.series = all.size(), .fit = fitCosts(series, scaling.axis)};
        if (const Point* point = pointAt(session, series, scaling.slice.param, at)) {
            costs.point = point->id;
            costs.payback = paybackOf(session, *point, baseline != nullptr ? *baseline : Point{});
        } else {
            costs.payback.note = "it has no time at this size";
        }
        all.push_back(std::move(costs));
    }
    return all;
}

} // namespace opscope
