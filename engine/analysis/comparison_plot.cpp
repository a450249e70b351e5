#include "engine/analysis/comparison_plot.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/sweep_values.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "engine/workload/json_access.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

/// A point with a time, on its way into a plot.
struct Entry {
    std::size_t side = 0;
    const Session* session = nullptr;
    const Point* point = nullptr;
    /// The point whose parameters place it: the later one of a pair.
    const Point* placedBy = nullptr;
    std::optional<PairPlace> pair;
};

void addAxes(Sweep& joint, const Sweep& sweep, const CompareOptions& options) {
    for (const SweepAxis& axis : sweep) {
        if (findKey(options.before.params, axis.param) == nullptr &&
            findKey(options.after.params, axis.param) == nullptr) {
            const auto known = std::ranges::find(joint, axis.param, &SweepAxis::param);
            SweepAxis& all = known == joint.end() ? joint.emplace_back(SweepAxis{axis.param, {}}) : *known;
            all.values.insert(all.values.end(), axis.values.begin(), axis.values.end());
            all.values = risingValues(all);
        }
    }
}

/// The parameters that any session sweeps, less those by which series are paired.
Sweep jointSweep(Comparisons comparisons) {
    Sweep joint;
    for (const Comparison& comparison : comparisons) {
        addAxes(joint, comparison.after.workload.sweep, comparison.options);
        addAxes(joint, comparison.before.workload.sweep, comparison.options);
    }
    std::erase_if(joint, [](const SweepAxis& axis) { return axis.values.size() < 2; });
    return joint;
}

std::vector<Entry> entriesOf(Comparisons comparisons) {
    std::vector<Entry> entries;
    for (const PairPlace& place : pairsOf(comparisons)) {
        const Comparison& comparison = comparisons[place.comparison];
        const ComparedPoint& pair = place.in(comparisons);
        entries.push_back({0, &comparison.before, &pair.before, &pair.after, place});
        entries.push_back({place.comparison + 1, &comparison.after, &pair.after, &pair.after, place});
    }
    for (std::size_t side = 1; const Comparison& comparison : comparisons) {
        for (const UnpairedPoint& alone : comparison.unpaired) {
            if (alone.point.status == PointStatus::Ok && alone.point.timeNs) {
                entries.push_back({alone.isBefore ? 0 : side, alone.isBefore ? &comparison.before : &comparison.after,
                                   &alone.point, &alone.point, std::nullopt});
            }
        }
        ++side;
    }
    return entries;
}

std::string sliceOf(const Point& point, const Sweep& held) {
    return describeSweptParams(point.params, held);
}

int likeness(const Point& a, const Point& b, const std::string& param) {
    const auto count =
        std::ranges::count(std::array{a.strategy == b.strategy, a.device == b.device, a.threads == b.threads,
                                      a.data == b.data, paramOf(a.params, param) == paramOf(b.params, param)},
                           true);
    return static_cast<int>(count);
}

std::vector<PlotSlice> slicesOf(Comparisons comparisons, PairPlace chosen, const Sweep& held,
                                const std::string& param) {
    const auto nearness = [&](PairPlace place) {
        return std::pair(place.comparison == chosen.comparison,
                         likeness(place.in(comparisons).after, chosen.in(comparisons).after, param));
    };
    std::vector<PlotSlice> slices;
    for (const PairPlace& place : pairsOf(comparisons)) {
        const std::string label = sliceOf(place.in(comparisons).after, held);
        const auto known = std::ranges::find(slices, label, &PlotSlice::label);
        if (known == slices.end()) {
            slices.push_back({label, place});
        } else if (nearness(place) > nearness(known->nearest)) {
            known->nearest = place;
        }
    }
    return slices;
}

ScalingAxis axisAlong(const SweepAxis* along) {
    if (along == nullptr) {
        return {.isLogarithmic = false};
    }
    ScalingAxis axis{.title = along->param};
    const bool isNumeric =
        std::ranges::all_of(along->values, [](const JsonValue& value) { return numberIn(value).has_value(); });
    for (const JsonValue& value : along->values) {
        axis.isLogarithmic = axis.isLogarithmic && isNumeric && numberIn(value) > 0;
        if (!isNumeric) {
            axis.words.push_back(paramText(value));
        }
    }
    return axis;
}

/// A word that the axis lacks is added to it.
double placeOfWord(ScalingAxis& axis, const std::string& word) {
    const auto index = std::ranges::find(axis.words, word) - axis.words.begin();
    if (index == std::ssize(axis.words)) {
        axis.words.push_back(word);
    }
    return static_cast<double>(index);
}

/// Nothing for a point of a workload that lacks the parameter.
std::optional<double> placeOnX(ComparisonPlot& plot, const Point& point, const std::string& label) {
    if (plot.param.empty()) {
        return placeOfWord(plot.axis, label);
    }
    const JsonValue* value = findKey(point.params, plot.param);
    if (value == nullptr) {
        return std::nullopt;
    }
    if (!plot.axis.words.empty()) {
        return placeOfWord(plot.axis, paramText(*value));
    }
    return !plot.axis.isLogarithmic || numberIn(*value) > 0 ? numberIn(*value) : std::nullopt;
}

void addTo(std::vector<PlottedCurve>& curves, const PlottedCurve& like, PlottedPoint point) {
    const auto known = std::ranges::find_if(
        curves, [&](const PlottedCurve& curve) { return curve.session == like.session && curve.label == like.label; });
    std::vector<PlottedPoint>& points = (known == curves.end() ? curves.emplace_back(like) : *known).points;
    const auto place = std::ranges::lower_bound(points, point.x, {}, &PlottedPoint::x);
    // The baseline's points come once for each comparison.
    if (place == points.end() || place->x != point.x) {
        points.insert(place, std::move(point));
    }
}

std::string timeText(const Entry& entry) {
    const Estimate& ns = *entry.point->timeNs;
    return fmt::format("{}\n{}\n{}{}{}", sessionLabel(entry.session->summary),
                       describePoint(*entry.point, entry.session->workload.sweep), formatDuration(ns.value),
                       hasInterval(ns) ? fmt::format(" ({} to {})", formatDuration(ns.low), formatDuration(ns.high))
                                       : "",
                       entry.pair ? "" : "\nIt has no partner.");
}

std::string pairText(const Comparison& comparison, const ComparedPoint& pair) {
    return fmt::format("{} → {}\n{}\n{}{}{}", sessionLabel(comparison.before.summary),
                       sessionLabel(comparison.after.summary), describePair(comparison, pair), outcomeText(pair),
                       pair.note.empty() ? "" : "\n", pair.note);
}

void addCurves(ComparisonPlot& plot, Comparisons comparisons, const std::vector<Entry>& entries) {
    // So that a label names whatever varies in any of the sessions.
    Session all;
    for (const Entry& entry : entries) {
        all.points.push_back(*entry.point);
    }
    std::map<std::string, std::map<std::string, int>> variants;
    for (const Entry& entry : entries) {
        PlottedCurve like{entry.side, entry.point->strategy, wayOfRunning(all, *entry.point)};
        std::map<std::string, int>& labels = variants[like.strategy];
        like.variant = labels.try_emplace(like.label, static_cast<int>(labels.size())).first->second;
        const std::optional<double> x = placeOnX(plot, *entry.placedBy, like.label);
        if (!x) {
            continue;
        }
        addTo(plot.times, like, {*x, *entry.point->timeNs, entry.pair, std::nullopt, timeText(entry)});
        if (entry.pair && entry.side > 0) {
            const ComparedPoint& pair = entry.pair->in(comparisons);
            addTo(plot.ratios, like,
                  {*x, pair.ratio, entry.pair, pair.verdict, pairText(comparisons[entry.pair->comparison], pair)});
        }
    }
}

} // namespace

ComparisonPlot comparisonPlotOf(Comparisons comparisons, std::optional<PairPlace> chosen,
                                std::string_view wantedParam) {
    const Sweep sweep = jointSweep(comparisons);
    const SweepAxis* along = chooseAxis(sweep, wantedParam);
    const double effect = comparisons.front().options.minimumEffect;
    ComparisonPlot plot{.param = along == nullptr ? "" : along->param,
                        .axis = axisAlong(along),
                        .sessions = {sessionLabel(comparisons.front().before.summary)},
                        .sameLow = 1 / (1 + effect),
                        .sameHigh = 1 + effect,
                        .isAdjusted = isAdjusted(comparisons)};
    for (const Comparison& comparison : comparisons) {
        plot.sessions.push_back(sessionLabel(comparison.after.summary));
    }
    Sweep held;
    for (const SweepAxis& axis : sweep) {
        plot.params.push_back(axis.param);
        if (&axis != along) {
            held.push_back(axis);
        }
    }

    std::vector<Entry> entries = entriesOf(comparisons);
    if (chosen) {
        plot.slices = slicesOf(comparisons, *chosen, held, plot.param);
        plot.slice = sliceOf(chosen->in(comparisons).after, held);
    } else if (!entries.empty()) {
        plot.slice = sliceOf(*entries.front().placedBy, held);
    }
    std::erase_if(entries, [&](const Entry& entry) { return sliceOf(*entry.placedBy, held) != plot.slice; });
    addCurves(plot, comparisons, entries);
    return plot;
}

} // namespace opscope
