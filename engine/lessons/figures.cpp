#include "engine/lessons/figures.h"

#include "engine/analysis/crossings.h"
#include "engine/analysis/pipeline.h"
#include "engine/analysis/session_points.h"
#include "engine/compare/comparison.h"
#include "engine/findings/explain.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"
#include "engine/store/session_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace opscope::lessons {
namespace {

using Query = const FigureQuery&;

/// A smaller difference is a tie, as it is in a comparison.
constexpr double kLeastRatio = 1 + kDefaultMinimumEffect;

template <class Number>
Figure number(Number value) {
    return {.number = static_cast<double>(value)};
}

template <class Number>
Figure number(std::optional<Number> value) {
    return value ? number(*value) : Figure();
}

Figure number(const std::optional<Estimate>& estimate) {
    return estimate ? number(estimate->value) : Figure();
}

Figure text(std::string_view words) {
    return {.number = 0, .text = std::string(words)};
}

Estimate timeOf(const Point& point) {
    return point.timeNs.value_or(Estimate());
}

bool isFaster(const Point& point, const Point& other) {
    return timeOf(point).value * kLeastRatio < timeOf(other).value;
}

template <std::int64_t CallCounts::* Count>
Figure counted(Query query) {
    return query.point.isTraced() ? number(query.point.counts.*Count) : Figure();
}

Figure parameterOf(const Point& point, std::string_view name) {
    const JsonValue value = paramOf(point.params, name);
    if (const auto* whole = value.as<std::int64_t>()) {
        return number(*whole);
    }
    return value.as<double>() != nullptr ? number(*value.as<double>()) : Figure();
}

Figure speed(Query query) {
    const double ratio = timeOf(query.other).value / timeOf(query.point).value;
    if (!isFaster(query.point, query.other) && !isFaster(query.other, query.point)) {
        return text("about as fast as");
    }
    return text(fmt::format("{} times as {} as", formatFigure(number(std::max(ratio, 1 / ratio))),
                            ratio > 1 ? "fast" : "slow"));
}

Figure part(Query query) {
    const auto found = std::ranges::find(query.point.overheadParts, query.word, &OverheadPart::kind);
    if (found == query.point.overheadParts.end()) {
        return query.point.overheadNs ? number(0) : Figure();
    }
    return number(found->totalNs);
}

Figure runsOfOp(Query query) {
    std::int64_t calls = 0;
    for (const OpRecord& row : query.results.reader().ops(query.point.id)) {
        calls += row.op == query.word ? row.calls : 0;
    }
    return query.point.isTraced() ? number(calls) : Figure();
}

Figure tasks(Query query) {
    std::int64_t count = 0;
    for (const FunctionProfile& function : query.results.reader().pipeline(query.point.id, false).profile.functions) {
        count += function.tasks;
    }
    return query.point.isTraced() ? number(count) : Figure();
}

std::optional<Finding> topFinding(Query query) {
    const std::vector<Finding> findings = explainPoint(query.results.reader(), query.session, query.point);
    return findings.empty() || findings.front().share == 0 ? std::nullopt : std::optional(findings.front());
}

Figure cause(Query query) {
    const std::optional<Finding> top = topFinding(query);
    return text(top ? causeName(top->cause) : "none");
}

Figure finding(Query query) {
    const std::optional<Finding> top = topFinding(query);
    return text(top ? fmt::format("{}, {} of the call. {}", causeTitle(top->cause),
                                  formatFigure({Unit::Share, top->share}), top->text)
                    : whyNoFindings(query.point));
}

SeriesFilter onlyThat(const Point& point, const Point& other) {
    SeriesFilter filter{point.strategy, point.device, point.threads, point.data};
    std::ranges::copy_if(point.params, std::back_inserter(filter.params),
                         [&](const auto& param) { return paramOf(other.params, param.first) != param.second; });
    return filter;
}

Figure verdict(Query query) {
    const Comparison comparison =
        compareSessions(query.results.reader(), query.otherSession.summary.id, query.session.summary.id,
                        {.before = onlyThat(query.other, query.point), .after = onlyThat(query.point, query.other)});
    const auto pair =
        std::ranges::find(comparison.points, query.point.id, [](const ComparedPoint& each) { return each.after.id; });
    return pair == comparison.points.end() ? Figure() : text(verdictName(pair->verdict));
}

/// The series that holds the point, by the values of the swept parameter.
std::pair<Series, ScalingAxis> seriesOf(const Session& session, const Point& point) {
    const Scaling scaling = scalingOf(session, {.fixed = point.params, .unit = SizeUnit::Parameter});
    const auto found = std::ranges::find_if(scaling.series, [&](const Series& series) {
        return std::ranges::count(series.points, point.id, &SeriesPoint::id) > 0;
    });
    return {found == scaling.series.end() ? Series() : *found, scaling.axis};
}

Figure breakEvenOf(Query query) {
    const auto [series, axis] = seriesOf(query.session, query.point);
    return number(breakEven(series, axis));
}

Figure winsFrom(Query query) {
    const Series rival = seriesOf(query.otherSession, query.other).first;
    std::optional<double> size;
    for (const SeriesPoint& point : seriesOf(query.session, query.point).first.points) {
        const auto other = std::ranges::find(rival.points, point.x, &SeriesPoint::x);
        if (other != rival.points.end()) {
            const bool wins = point.timeNs.value * kLeastRatio < other->timeNs.value;
            size = wins ? std::optional(size.value_or(point.x)) : std::nullopt;
        }
    }
    return number(size);
}

Figure bottleneck(Query query) {
    const PipelineReport report = reportPipeline(query.point, query.results.reader().pipeline(query.point.id, false));
    return report.verdict.empty() ? Figure() : text(report.verdict);
}

Figure isRecorded(Query query) {
    return number(wasRecorded(query.session));
}

using enum Unit;
constexpr Operands kOne = Operands::Point;
constexpr Operands kTwo = Operands::TwoPoints;
constexpr Operands kWord = Operands::PointAndWord;

constexpr auto kKinds = std::to_array<FigureKind>({
    {"time", kOne, Time, false, [](Query query) { return number(query.point.timeNs); }},
    {"low", kOne, Time, false, [](Query query) { return number(timeOf(query.point).low); }},
    {"high", kOne, Time, false, [](Query query) { return number(timeOf(query.point).high); }},
    {"rounds", kOne, Number, false, [](Query query) { return number(query.point.rounds); }},
    {"overhead", kOne, Share, false, [](Query query) { return number(query.point.overheadShare); }},
    {"part", kWord, Time, false, part},
    {"setup", kOne, Time, false, [](Query query) { return number(query.point.setupNs); }},
    {"compiled", kOne, Number, false, [](Query query) { return number(query.point.compiledKernels); }},
    {"kernels", kOne, Number, true, counted<&CallCounts::kernels>},
    {"launches", kOne, Number, true, counted<&CallCounts::launches>},
    {"copies", kOne, Number, true, counted<&CallCounts::transfers>},
    {"copied", kOne, Bytes, true, counted<&CallCounts::transferBytes>},
    {"syncs", kOne, Number, true, counted<&CallCounts::syncs>},
    {"calls", kWord, Number, true, runsOfOp},
    {"tasks", kOne, Number, true, tasks},
    {"peak", kOne, Bytes, true, [](Query query) { return number(query.point.peakBytes); }},
    {"param", kWord, Number, true, [](Query query) { return parameterOf(query.point, query.word); }},
    {"threads", kOne, Number, true, [](Query query) { return number(query.point.threads); }},
    {"device", kOne, Text, true, [](Query query) { return text(query.point.device); }},
    {"is_cpu", kOne, Truth, true,
     [](Query query) { return number(isAcceleratorOnProcessor(query.point.device, query.session)); }},
    {"is_recorded", kOne, Truth, true, isRecorded},
    {"break_even", kOne, Number, false, breakEvenOf},
    {"cause", kOne, Text, false, cause},
    {"finding", kOne, Text, false, finding},
    {"bottleneck", kOne, Text, false, bottleneck},
    {"faster", kTwo, Truth, false, [](Query query) { return number(isFaster(query.point, query.other)); }},
    {"speed", kTwo, Text, false, speed},
    {"verdict", kTwo, Text, false, verdict},
    {"wins_from", kTwo, Number, false, winsFrom},
});

std::string formatNumber(double value) {
    constexpr double kMostGrouped = 1e15;
    if (std::abs(value) < kMostGrouped && (value == std::round(value) || std::abs(value) >= 10)) {
        return groupedDigits(std::llround(value));
    }
    return std::abs(value) >= 1 && std::abs(value) < 10 ? fmt::format("{:.1f}", value) : fmt::format("{:.2g}", value);
}

} // namespace

std::span<const FigureKind> figureKinds() {
    return kKinds;
}

std::string formatFigure(const Figure& figure) {
    constexpr double kMostBytes = 0x1p62;
    const double value = figure.number.value_or(0);
    const std::string sign = value < 0 ? "-" : "";
    switch (figure.unit) {
    case Time:
        return sign + formatDuration(std::abs(value));
    case Bytes:
        return sign + formatBytes(std::llround(std::min(std::abs(value), kMostBytes)));
    case Share:
        return value > 0 && value < 0.005 ? "under 1%" : fmt::format("{:.0f}%", 100 * value);
    case Truth:
        return value != 0 ? "yes" : "no";
    case Text:
        return figure.text;
    default:
        return formatNumber(value);
    }
}

} // namespace opscope::lessons
