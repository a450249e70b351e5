#include "engine/measure/forecast.h"

#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "engine/workload/json_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// A warm-up call and two samples.
constexpr double kLeastCalls = 3;
/// Less growth than this from one point to the next may be noise, which a long extrapolation would blow up.
constexpr double kClearGrowth = 2;

bool isSameSeries(const Point& a, const Point& b) {
    return a.strategy == b.strategy && a.device == b.device && a.threads == b.threads && a.data == b.data;
}

bool differsOnlyIn(std::size_t axis, const Params& a, const Params& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (i != axis && a[i] != b.at(i)) {
            return false;
        }
    }
    return true;
}

struct Neighbour {
    double value = 0;
    const Point* point = nullptr;
};

/// Those that were timed or timed out, the nearest first.
std::vector<Neighbour> smallerNeighbours(const Point& next, std::size_t axis, double value,
                                         std::span<const Point> measured) {
    std::vector<Neighbour> neighbours;
    for (const Point& point : measured) {
        const bool isInformative = point.timeNs || point.status == PointStatus::Timeout;
        if (isInformative && isSameSeries(point, next) && differsOnlyIn(axis, next.params, point.params)) {
            if (const std::optional<double> other = numberIn(point.params.at(axis).second); other && *other < value) {
                neighbours.push_back({*other, &point});
            }
        }
    }
    std::ranges::sort(neighbours, std::greater(), &Neighbour::value);
    return neighbours;
}

/// Assumes a fixed cost plus a cost for each unit. Work that grows faster is underrated, and so is tried.
std::optional<double> extrapolateNs(const Neighbour& near, const Neighbour& far, double value) {
    const std::optional<Estimate>& nearNs = near.point->timeNs;
    const std::optional<Estimate>& farNs = far.point->timeNs;
    if (!nearNs || !farNs || near.value == far.value || nearNs->value < kClearGrowth * farNs->value) {
        return std::nullopt;
    }
    return nearNs->value + ((nearNs->value - farNs->value) / (near.value - far.value) * (value - near.value));
}

std::string forecastAlong(std::size_t axis, const Point& next, std::span<const Point> measured, double budgetNs) {
    const std::optional<double> value = numberIn(next.params[axis].second);
    if (!value) {
        return {};
    }
    const std::vector<Neighbour> neighbours = smallerNeighbours(next, axis, *value, measured);
    if (neighbours.empty()) {
        return {};
    }
    const Point& nearest = *neighbours[0].point;
    const std::string where = next.params[axis].first + "=" + formatParamValue(nearest.params[axis].second);
    const bool hasTimedBefore = neighbours.size() > 1 && neighbours[1].point->timeNs;
    if (nearest.status == PointStatus::Timeout) {
        // A larger value need not mean more work: it may be a number of threads.
        const bool meansMoreWork = hasTimedBefore || next.inputElements > nearest.inputElements;
        return meansMoreWork ? fmt::format("it passed the time budget of {} already at {}; raise --budget",
                                           formatDuration(budgetNs), where)
                             : "";
    }
    const std::optional<double> callNs =
        hasTimedBefore ? extrapolateNs(neighbours[0], neighbours[1], *value) : std::nullopt;
    if (!callNs || kLeastCalls * *callNs <= budgetNs) {
        return {};
    }
    return fmt::format("going by {}, a call would take about {}, too long for the time budget of {}; raise --budget",
                       where, formatDuration(*callNs), formatDuration(budgetNs));
}

} // namespace

std::vector<std::size_t> visitingOrder(std::span<const Point> points) {
    std::vector<std::pair<std::int64_t, std::vector<double>>> sizes;
    for (const Point& point : points) {
        std::vector<double>& values = sizes.emplace_back(point.inputElements, std::vector<double>()).second;
        for (const auto& [name, value] : point.params) {
            values.push_back(numberIn(value).value_or(0));
        }
    }
    std::vector<std::size_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return sizes[a] < sizes[b]; });
    return order;
}

std::string forecastOverrun(const Point& next, std::span<const Point> measured, double budgetNs) {
    std::string reason;
    for (std::size_t axis = 0; axis < next.params.size() && reason.empty(); ++axis) {
        reason = forecastAlong(axis, next, measured, budgetNs);
    }
    return reason;
}

} // namespace opscope
