#include "engine/analysis/winner_map.h"

#include "engine/analysis/conditions.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/sweep_values.h"

#include <algorithm>

namespace opscope {
namespace {

const SweepAxis* chooseUpAxis(const Sweep& sweep, const std::string& across, const std::string& wanted) {
    const auto rank = [&](const SweepAxis& axis) {
        return std::tuple(axis.param == wanted, !holdsWords(axis), axis.values.size());
    };
    const SweepAxis* best = nullptr;
    for (const SweepAxis& axis : sweep) {
        if (axis.param != across && axis.values.size() > 1 && (best == nullptr || rank(axis) > rank(*best))) {
            best = &axis;
        }
    }
    return best;
}

std::size_t placeOf(const Series& series, std::vector<Rival>& rivals) {
    const auto place =
        static_cast<std::size_t>(std::ranges::find(rivals, series.label, &Rival::label) - rivals.begin());
    if (place == rivals.size()) {
        const auto variant = static_cast<int>(std::ranges::count(rivals, series.strategy, &Rival::strategy));
        rivals.push_back({series.label, series.strategy, variant});
    }
    return place;
}

void rank(WinnerCell& cell) {
    std::ranges::stable_sort(cell.finishes, {}, [](const Finish& finish) { return finish.timeNs.value; });
    for (Finish& finish : cell.finishes) {
        finish.isLeader = finish.timeNs.low <= cell.finishes.front().timeNs.high;
    }
}

std::vector<WinnerCell> rowOf(const Session& session, const Scaling& line, WinnerMap& map) {
    std::vector<WinnerCell> row(map.acrossValues.size());
    const auto cellOf = [&](PointId id) {
        const JsonValue value = paramOf(findPoint(session, id)->params, line.slice.param);
        return row.begin() + (std::ranges::find(map.acrossValues, value) - map.acrossValues.begin());
    };
    for (const Series& series : line.series) {
        const std::size_t rival = placeOf(series, map.rivals);
        for (const SeriesPoint& point : series.points) {
            if (const auto cell = cellOf(point.id); cell != row.end()) {
                cell->finishes.push_back({rival, point.id, point.timeNs, point.isProvisional});
            }
        }
    }
    for (const MissingPoint& point : line.missing) {
        if (const auto cell = cellOf(point.id); cell != row.end()) {
            cell->missing.push_back(point);
        }
    }
    std::ranges::for_each(row, rank);
    return row;
}

} // namespace

std::size_t WinnerCell::leaders() const {
    return static_cast<std::size_t>(std::ranges::count_if(finishes, &Finish::isLeader));
}

std::optional<double> WinnerCell::margin() const {
    return finishes.size() > 1 && leaders() == 1 ? std::optional(finishes[1].timeNs.value / finishes[0].timeNs.value)
                                                 : std::nullopt;
}

bool WinnerCell::holds(PointId point) const {
    return std::ranges::count(finishes, point, &Finish::id) + std::ranges::count(missing, point, &MissingPoint::id) > 0;
}

std::vector<std::string> mappableParams(const Sweep& sweep) {
    std::vector<std::string> params;
    for (const SweepAxis& axis : sweep) {
        if (axis.values.size() > 1) {
            params.push_back(axis.param);
        }
    }
    return params;
}

std::optional<WinnerMap> winnerMapOf(const Session& session, const SweepSlice& wanted, const std::string& upParam) {
    const Sweep& sweep = session.workload.sweep;
    if (mappableParams(sweep).size() < 2) {
        return std::nullopt;
    }
    SweepSlice slice = wanted;
    slice.unit = SizeUnit::Parameter;
    slice = scalingOf(session, slice).slice;
    const SweepAxis* up = chooseUpAxis(sweep, slice.param, upParam);
    WinnerMap map{.slice = slice,
                  .upParam = up->param,
                  .acrossValues = risingValues(*std::ranges::find(sweep, slice.param, &SweepAxis::param)),
                  .upValues = risingValues(*up),
                  .conditions = conditionsOf(session)};
    eraseKey(map.slice.fixed, up->param);
    for (const JsonValue& value : map.upValues) {
        setKey(slice.fixed, up->param, value);
        map.cells.push_back(rowOf(session, scalingOf(session, slice), map));
    }
    return map;
}

} // namespace opscope
