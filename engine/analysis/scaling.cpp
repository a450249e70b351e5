#include "engine/analysis/scaling.h"

#include "engine/analysis/conditions.h"
#include "engine/analysis/input_bytes.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/sweep_values.h"
#include "engine/devices/host_device.h"
#include "engine/edit/value_text.h"
#include "engine/measure/point_names.h"
#include "engine/workload/json_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace opscope {
namespace {

/// An element count that changes by less than this over a sweep is a fixed total, give or take rounding.
constexpr double kLeastSizeRange = 1.5;

using Points = std::vector<const Point*>;

Params chooseFixed(const Workload& workload, const SweepAxis* along, const Params& wanted) {
    Params fixed;
    for (const SweepAxis& axis : workload.sweep) {
        const bool givesSeries = holdsWords(axis) && axis.values.size() > 1 && findKey(wanted, axis.param) == nullptr;
        if (&axis == along || axis.values.empty() || givesSeries) {
            continue;
        }
        const JsonList candidates{paramOf(wanted, axis.param), paramOf(workload.params, axis.param),
                                  axis.values.front()};
        setKey(fixed, axis.param, *std::ranges::find_first_of(candidates, axis.values));
    }
    return fixed;
}

Points pointsOn(const Session& session, const SweepSlice& slice) {
    Points points;
    for (const Point& point : session.points) {
        if ((slice.strategy.empty() || slice.strategy == point.strategy) &&
            std::ranges::all_of(slice.fixed,
                                [&](const auto& set) { return paramOf(point.params, set.first) == set.second; })) {
            points.push_back(&point);
        }
    }
    return points;
}

bool elementsFollow(const Points& points, const std::string& param) {
    std::map<std::int64_t, JsonValue> valueAt;
    for (const Point* point : points) {
        const JsonValue value = paramOf(point->params, param);
        if (hasTime(*point) && valueAt.emplace(point->inputElements, value).first->second != value) {
            return false;
        }
    }
    if (valueAt.empty()) {
        return true;
    }
    const auto least = static_cast<double>(valueAt.begin()->first);
    const auto most = static_cast<double>(valueAt.rbegin()->first);
    return least > 0 && (valueAt.size() == 1 || most >= least * kLeastSizeRange);
}

/// Decides what x stands for, and gives each point its x.
class AxisMapping {
public:
    AxisMapping(const Workload& workload, const Points& points, const SweepAxis* along, SizeUnit wanted)
        : m_workload(workload), m_along(along) {
        m_axis.sizeFollows =
            along == nullptr ? elementsFollow(points, "") : !holdsWords(*along) && elementsFollow(points, along->param);
        if (m_axis.sizeFollows && (wanted != SizeUnit::Parameter || along == nullptr)) {
            m_axis.unit = wanted == SizeUnit::Bytes ? wanted : SizeUnit::Elements;
            m_axis.title = wanted == SizeUnit::Bytes ? "input bytes" : "input elements";
            m_axis.title += along == nullptr ? "" : fmt::format(", as {} grows", along->param);
        } else if (along == nullptr) {
            m_axis = {.title = "nothing is swept", .isLogarithmic = false, .words = {"one size"}};
        } else {
            m_axis.title = along->param;
            for (const JsonValue& value : along->values) {
                m_axis.isLogarithmic = m_axis.isLogarithmic && numberIn(value).value_or(0) > 0;
                if (!numberIn(value)) {
                    m_axis.words.push_back(valueText(value));
                }
            }
        }
    }

    const ScalingAxis& axis() const { return m_axis; }

    double x(const Point& point) const {
        if (m_axis.unit != SizeUnit::Parameter) {
            return static_cast<double>(m_axis.unit == SizeUnit::Bytes ? bytesOf(point) : point.inputElements);
        }
        if (m_along == nullptr) {
            return 0;
        }
        const JsonValue value = paramOf(point.params, m_along->param);
        const auto index = std::ranges::find(m_along->values, value) - m_along->values.begin();
        return numberIn(value).value_or(static_cast<double>(index));
    }

private:
    std::int64_t bytesOf(const Point& point) const {
        const auto [known, isNew] = m_bytes.try_emplace(toJson(point.params));
        if (isNew) {
            known->second = inputBytesOf(m_workload, point);
        }
        return known->second;
    }

    const Workload& m_workload;
    const SweepAxis* m_along;
    ScalingAxis m_axis;
    /// By the text of the parameters.
    mutable std::map<std::string, std::int64_t> m_bytes;
};

/// ", threads, disk": the point's values of the parameters that are neither along x nor fixed.
std::string wordsOf(const Session& session, const SweepSlice& slice, const Point& point) {
    std::string text;
    for (const SweepAxis& axis : session.workload.sweep) {
        if (axis.param != slice.param && findKey(slice.fixed, axis.param) == nullptr) {
            text += ", " + formatParamValue(paramOf(point.params, axis.param));
        }
    }
    return text;
}

std::string seriesLabel(const Session& session, const SweepSlice& slice, const Point& point) {
    return wayOfRunning(session, point) + wordsOf(session, slice, point);
}

int deviceNumber(const Session& session, const std::string& device) {
    std::set<std::string> upToIt;
    for (const Point& point : session.points) {
        if (point.device != kHostDeviceName && point.device <= device) {
            upToIt.insert(point.device);
        }
    }
    return device == kHostDeviceName ? 0 : static_cast<int>(upToIt.size());
}

std::map<int, std::string> devicesOf(const Session& session, const Points& points) {
    std::set<std::string> names;
    for (const Point* point : points) {
        if (hasTime(*point)) {
            names.insert(point->device);
        }
    }
    std::map<int, std::string> labels;
    for (const std::string& name : names) {
        labels[deviceNumber(session, name)] = deviceLabel(name, session);
    }
    return labels;
}

/// A way has the same number in every slice, and whichever others fail.
std::optional<int> wayNumber(const Session& session, const Point& point) {
    if (!runsInPython(point)) {
        return std::nullopt;
    }
    const std::string framework = point.strategy.substr(0, point.strategy.find('/') + 1);
    std::set<std::string_view> before;
    for (const Point& other : session.points) {
        if (other.strategy == point.strategy) {
            break;
        }
        if (other.strategy.starts_with(framework)) {
            before.insert(other.strategy);
        }
    }
    return static_cast<int>(before.size());
}

std::vector<Series> seriesOf(const Session& session, const SweepSlice& slice, const Points& points,
                             const AxisMapping& mapping) {
    std::map<std::string, int> numberOfWords;
    std::vector<Series> all;
    for (const Point* point : points) {
        const int words =
            numberOfWords.try_emplace(wordsOf(session, slice, *point), static_cast<int>(numberOfWords.size()))
                .first->second;
        if (!hasTime(*point)) {
            continue;
        }
        const std::string label = seriesLabel(session, slice, *point);
        auto series = std::ranges::find(all, label, &Series::label);
        if (series == all.end()) {
            const int device = deviceNumber(session, point->device);
            const auto variant = static_cast<int>(std::ranges::count_if(
                all, [&](const Series& other) { return other.strategy == point->strategy && other.device == device; }));
            series = all.insert(all.end(),
                                Series{point->strategy, label, device, variant, words, {}, wayNumber(session, *point)});
        }
        series->points.push_back({.id = point->id,
                                  .x = mapping.x(*point),
                                  .isProvisional = point->isProvisional,
                                  .timeNs = *point->timeNs,
                                  .overheadNs = point->overheadNs,
                                  .overheadShare = point->overheadShare,
                                  .elements = point->inputElements,
                                  .peakBytes = point->peakBytes});
    }
    for (Series& series : all) {
        std::ranges::sort(series.points, {}, &SeriesPoint::x);
    }
    return all;
}

Estimate ratioOf(const Estimate& above, const Estimate& below) {
    return {above.value / below.value, above.low / below.high, above.high / below.low};
}

/// Points compete at one value of the parameter. That is not always one x: dtypes differ in their bytes.
void compareSeries(const Points& points, const SweepSlice& slice, std::vector<Series>& all) {
    std::map<PointId, std::string> valueOf;
    for (const Point* point : points) {
        valueOf[point->id] = toJson(paramOf(point->params, slice.param));
    }
    std::map<std::string, std::pair<double, std::string>> fastestAt;
    std::map<std::string, const SeriesPoint*> baselineAt;
    for (const Series& series : all) {
        for (const SeriesPoint& point : series.points) {
            const std::pair own(point.timeNs.value, series.label);
            auto& fastest = fastestAt.try_emplace(valueOf[point.id], own).first->second;
            fastest = std::min(fastest, own);
            if (series.label == slice.baseline) {
                baselineAt[valueOf[point.id]] = &point;
            }
        }
    }
    for (Series& series : all) {
        for (SeriesPoint& point : series.points) {
            std::tie(point.fastestNs, point.fastest) = fastestAt[valueOf[point.id]];
            if (const SeriesPoint* baseline = baselineAt[valueOf[point.id]]) {
                point.speedUp = baseline == &point ? Estimate{1, 1, 1} : ratioOf(baseline->timeNs, point.timeNs);
            }
        }
    }
}

std::vector<MissingPoint> missingOf(const Session& session, const SweepSlice& slice, const Points& points,
                                    const AxisMapping& mapping) {
    std::vector<MissingPoint> missing;
    for (const Point* point : points) {
        if (point->status != PointStatus::Ok) {
            missing.push_back(
                {point->id, mapping.x(*point), seriesLabel(session, slice, *point), point->status, point->reason});
        }
    }
    return missing;
}

std::string_view lackOf(const Point& point) {
    switch (point.status) {
    case PointStatus::Ok:
        return "without an overhead figure";
    case PointStatus::Timeout:
        return "timed out";
    case PointStatus::Mismatch:
        return "gave different results";
    default:
        return statusName(point.status);
    }
}

/// The points of one series that lack a figure in one way.
struct Gap {
    std::string series;
    std::string_view lack;
    const Point* first = nullptr;
    std::vector<std::string> values;
};

std::vector<Gap> gapsOf(const Session& session, const Points& points, const SweepSlice& slice) {
    std::vector<Gap> gaps;
    for (const Point* point : points) {
        // Python never has an overhead figure, so that is no gap.
        if (point->status == PointStatus::Ok &&
            (point->overheadReason.empty() || point->isProvisional || runsInPython(*point))) {
            continue;
        }
        const Gap own{seriesLabel(session, slice, *point), lackOf(*point), point, {}};
        const auto known = std::ranges::find_if(
            gaps, [&](const Gap& gap) { return gap.series == own.series && gap.lack == own.lack; });
        (known == gaps.end() ? gaps.emplace_back(own) : *known)
            .values.push_back(paramText(paramOf(point->params, slice.param)));
    }
    return gaps;
}

std::string whereText(const std::string& param, const std::vector<std::string>& values) {
    if (param.empty()) {
        return {};
    }
    return values.size() <= 2
               ? fmt::format(" at {} = {}", param, fmt::join(values, " and "))
               : fmt::format(" at {} points, {} = {} to {}", values.size(), param, values.front(), values.back());
}

/// Each gives the reason of its first point. Series that lack the same for the same reason share one.
std::vector<Omission> omissionsOf(const Session& session, const Points& points, const SweepSlice& slice) {
    std::vector<Omission> omissions;
    for (const Gap& gap : gapsOf(session, points, slice)) {
        const PointStatus status = gap.first->status;
        const Omission own{{},
                           std::string(gap.lack) + whereText(slice.param, gap.values),
                           status == PointStatus::Ok ? gap.first->overheadReason : gap.first->reason,
                           isFailure(status)};
        const auto known = std::ranges::find_if(
            omissions, [&](const Omission& other) { return other.what == own.what && other.reason == own.reason; });
        (known == omissions.end() ? omissions.emplace_back(own) : *known).series.push_back(gap.series);
    }
    std::ranges::stable_partition(omissions, &Omission::isFailure);
    return omissions;
}

} // namespace

std::optional<Estimate> SeriesPoint::estimate(Measure measure) const {
    constexpr double kNsPerSecond = 1e9;
    const auto exactly = [](double value) { return Estimate{value, value, value}; };
    const auto count = static_cast<double>(elements);
    switch (measure) {
    case Measure::Time:
        return timeNs;
    case Measure::OverheadShare:
        return overheadShare;
    case Measure::OverheadTime:
        return overheadNs;
    case Measure::Excess:
        return Estimate{timeNs.value - fastestNs, timeNs.low - fastestNs, timeNs.high - fastestNs};
    case Measure::TimePerElement:
        return elements > 0 ? std::optional(ratioOf(timeNs, exactly(count))) : std::nullopt;
    case Measure::TimePerIteration:
        return iterations > 0 ? std::optional(ratioOf(timeNs, exactly(static_cast<double>(iterations)))) : std::nullopt;
    case Measure::Throughput:
        return elements > 0 ? std::optional(ratioOf(exactly(count * kNsPerSecond), timeNs)) : std::nullopt;
    case Measure::SpeedUp:
        return speedUp;
    case Measure::PeakMemory:
        return peakBytes ? std::optional(exactly(static_cast<double>(*peakBytes))) : std::nullopt;
    }
    return std::nullopt;
}

Scaling scalingOf(const Session& session, const SweepSlice& wanted) {
    const SweepAxis* along = chooseAxis(session.workload.sweep, wanted.param);
    SweepSlice slice = wanted;
    slice.param = along == nullptr ? "" : along->param;
    slice.fixed = chooseFixed(session.workload, along, wanted.fixed);
    const Points points = pointsOn(session, slice);
    const AxisMapping mapping(session.workload, points, along, wanted.unit);
    slice.unit = mapping.axis().unit;
    std::vector<Series> series = seriesOf(session, slice, points, mapping);
    if (std::ranges::count(series, slice.baseline, &Series::label) == 0) {
        slice.baseline = series.empty() ? "" : series.front().label;
    }
    compareSeries(points, slice, series);
    return {slice,
            mapping.axis(),
            dataModeOf(session),
            std::move(series),
            omissionsOf(session, points, slice),
            devicesOf(session, points),
            missingOf(session, slice, points, mapping),
            frameworksOf(session)};
}

bool holdsWords(const SweepAxis& axis) {
    return !axis.values.empty() && axis.values.front().as<std::string>() != nullptr;
}

} // namespace opscope
