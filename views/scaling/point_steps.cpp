#include "views/scaling/point_steps.h"

#include <Qt>

#include <algorithm>
#include <cmath>
#include <limits>

namespace opscope::views {
namespace {

using Line = std::vector<Stop>;

std::vector<Line> linesOf(const Scaling& scaling, Measure measure) {
    constexpr double kAboveAll = std::numeric_limits<double>::infinity();
    std::map<std::string, std::size_t> places;
    std::vector<Line> lines;
    const auto add = [&](const std::string& series, const Stop& stop) {
        const std::size_t place = places.try_emplace(series, places.size()).first->second;
        lines.resize(places.size());
        lines[place].push_back(stop);
    };
    for (const Series& series : scaling.series) {
        for (const SeriesPoint& point : series.points) {
            add(series.label, {point.id, point.x, point.estimate(measure).value_or(Estimate{kAboveAll}).value});
        }
    }
    for (const MissingPoint& point : scaling.missing) {
        add(point.series, {point.id, point.x, kAboveAll});
    }
    for (Line& line : lines) {
        std::ranges::stable_sort(line, {}, &Stop::x);
    }
    return lines;
}

/// Each line's point that is nearest in size, from the lowest to the highest.
Line columnAt(const std::vector<Line>& lines, double x) {
    Line column;
    for (const Line& line : lines) {
        column.push_back(std::ranges::min(line, {}, [x](const Stop& stop) { return std::abs(stop.x - x); }));
    }
    std::ranges::stable_sort(column, {}, &Stop::value);
    return column;
}

std::optional<Stop> beside(const Line& line, PointId from, int by) {
    const auto next = (std::ranges::find(line, from, &Stop::id) - line.begin()) + by;
    return next >= 0 && next < std::ssize(line) ? std::optional(line[next]) : std::nullopt;
}

} // namespace

std::optional<Stop> stepFrom(const Scaling& scaling, Measure measure, std::optional<PointId> from, int key) {
    const std::vector<Line> lines = linesOf(scaling, measure);
    for (const Line& line : lines) {
        const auto here = std::ranges::find(line, from, &Stop::id);
        if (here == line.end()) {
            continue;
        }
        if (key == Qt::Key_Home || key == Qt::Key_End) {
            return key == Qt::Key_Home ? line.front() : line.back();
        }
        const int by = key == Qt::Key_Right || key == Qt::Key_Up ? 1 : -1;
        return beside(key == Qt::Key_Up || key == Qt::Key_Down ? columnAt(lines, here->x) : line, here->id, by);
    }
    return lines.empty() ? std::nullopt : std::optional(lines.front().front());
}

} // namespace opscope::views
