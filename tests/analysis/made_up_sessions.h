#pragma once

#include "engine/analysis/scaling.h"

#include <algorithm>
#include <functional>

namespace opscope {

using Curve = std::function<double(double)>;

inline JsonList integers(std::initializer_list<std::int64_t> values) {
    return {values.begin(), values.end()};
}

inline Session sweepOf(const JsonList& sizes) {
    Session session;
    session.workload.params = {{"n", sizes.back()}};
    session.workload.sweep = {{"n", sizes}};
    return session;
}

/// Adds a point for each n, with 16 elements a row and intervals of 1%.
inline void addSeries(Session& session, const std::string& strategy, const Curve& timeNs,
                      const Curve& overheadNs = {}) {
    const auto estimate = [](double value) { return Estimate{value, value * 0.99, value * 1.01}; };
    for (const JsonValue& size : session.workload.sweep.front().values) {
        const std::int64_t n = *size.as<std::int64_t>();
        Point point{.id = static_cast<PointId>(session.points.size() + 1),
                    .strategy = strategy,
                    .device = "cpu",
                    .data = "resident",
                    .params = {{"n", size}},
                    .inputElements = n * 16,
                    .timeNs = estimate(timeNs(static_cast<double>(n)))};
        if (overheadNs) {
            point.overheadNs = estimate(overheadNs(static_cast<double>(n)));
            point.overheadShare = estimate(point.overheadNs->value / point.timeNs->value);
        }
        session.points.push_back(point);
    }
}

inline Curve constant(double value) {
    return [value](double) { return value; };
}

inline std::vector<double> sizesOf(const Series& series) {
    std::vector<double> sizes(series.points.size());
    std::ranges::transform(series.points, sizes.begin(), &SeriesPoint::x);
    return sizes;
}

inline std::vector<double> valuesOf(const Series& series, Measure measure) {
    std::vector<double> values;
    for (const SeriesPoint& point : series.points) {
        if (const auto estimate = point.estimate(measure)) {
            values.push_back(estimate->value);
        }
    }
    return values;
}

} // namespace opscope
