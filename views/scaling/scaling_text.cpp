#include "views/scaling/scaling_text.h"

#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "views/plot/axis_scale.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QObject>

#include <algorithm>
#include <array>
#include <set>

namespace opscope::views {
namespace {

struct LineStyle {
    Qt::PenStyle pen;
    const char* name;
};

/// Only the host's is solid.
LineStyle styleOf(int device) {
    static constexpr std::array<LineStyle, 4> kBroken{{{Qt::DashLine, "dashed"},
                                                       {Qt::DotLine, "dotted"},
                                                       {Qt::DashDotLine, "dash-dot"},
                                                       {Qt::DashDotDotLine, "dash-dot-dot"}}};
    return device == 0 ? LineStyle{Qt::SolidLine, "solid"}
                       : kBroken.at(static_cast<std::size_t>(device - 1) % kBroken.size());
}

bool hasWords(const Scaling& scaling) {
    return std::ranges::any_of(scaling.series, [](const Series& series) { return series.words > 0; });
}

bool coloursWords(const Scaling& scaling) {
    return hasWords(scaling) && std::ranges::all_of(scaling.series, [&](const Series& series) {
               return series.strategy == scaling.series.front().strategy;
           });
}

/// Empty unless one series is the fastest at every size.
std::string fastestThroughout(const Scaling& scaling) {
    std::set<std::string> labels;
    for (const Series& series : scaling.series) {
        std::ranges::transform(series.points, std::inserter(labels, labels.end()), &SeriesPoint::fastest);
    }
    return labels.size() == 1 ? *labels.begin() : "";
}

constexpr const char* kNoOverhead = "No point here has an overhead figure.";
constexpr const char* kNoElements =
    "This workload has no input tensor whose elements could be counted. Pipeline gives the throughput of streams.";

constexpr std::array<MeasureText, 9> kMeasures{{
    {Measure::Time, "time", "Time per call", "The median time of one run of the workload, with tracing off", ""},
    {Measure::OverheadShare, "overhead", "Overhead, as a share of the time",
     "The part of a call in which none of its kernels is running", kNoOverhead},
    {Measure::OverheadTime, "overhead-time", "Overhead per call",
     "The time of a call in which none of its kernels is running", kNoOverhead},
    {Measure::Excess, "excess", "Excess over the fastest series",
     "The time of a call, less that of the fastest series at the same size, of those that the lists leave", ""},
    {Measure::TimePerElement, "per-element", "Time per element", "The time of a call over the elements of its inputs",
     kNoElements},
    {Measure::TimePerIteration, "per-iteration", "Time per iteration",
     "The time of a call over the runs of the bodies of all its maps and mapspecs, as they are drawn",
     "This workload has no map or mapspec whose iterations could be counted."},
    {Measure::Throughput, "throughput", "Throughput, in elements", "The elements of the inputs over the time of a call",
     kNoElements},
    {Measure::SpeedUp, "speed-up", "Speed-up", "The baseline's time over this series' time, at the same size",
     "The baseline has no time at these sizes."},
    {Measure::PeakMemory, "memory", "Peak memory", "The most tensor memory that is live at once, inputs included",
     "No point here has a traced call."},
}};

} // namespace

QColor seriesColour(const Scaling& scaling, const Series& series) {
    return coloursWords(scaling) ? numberedColour(static_cast<std::size_t>(series.words))
                                 : strategyColour(series.strategy);
}

Qt::PenStyle lineStyle(const Scaling& scaling, const Series& series) {
    const bool showsWords = scaling.devices.size() == 1 && hasWords(scaling) && !coloursWords(scaling);
    if (series.way && scaling.devices.size() == 1 && !showsWords) {
        return styleOf(*series.way).pen;
    }
    return styleOf(showsWords ? series.words : series.device).pen;
}

std::span<const MeasureText> measureTexts() {
    return kMeasures;
}

const MeasureText& textOf(Measure measure) {
    return *std::ranges::find(kMeasures, measure, &MeasureText::measure);
}

QString plotTitle(const Scaling& scaling, Measure measure) {
    if (const std::string fastest = measure == Measure::Excess ? fastestThroughout(scaling) : ""; !fastest.empty()) {
        return QObject::tr("Excess over %1").arg(toQt(fastest));
    }
    return measure == Measure::SpeedUp && !scaling.slice.baseline.empty()
               ? QObject::tr("Speed-up over %1").arg(toQt(scaling.slice.baseline))
               : QObject::tr(textOf(measure).title);
}

QString placeText(const Scaling& scaling, double x) {
    const QString size = toQt(sizeText(scaling.axis, x));
    if (scaling.axis.unit != SizeUnit::Parameter) {
        return scaling.axis.unit == SizeUnit::Bytes ? size : QObject::tr("%1 elements").arg(size);
    }
    return scaling.slice.param.empty() ? size : toQt(scaling.slice.param) + " = " + size;
}

QString withInterval(Measure measure, const Estimate& estimate) {
    const auto text = [measure](double value) { return toQt(figureText(measure, value)); };
    return estimate.low == estimate.high
               ? text(estimate.value)
               : QObject::tr("%1 (%2 to %3)").arg(text(estimate.value), text(estimate.low), text(estimate.high));
}

QString pointText(const Scaling& scaling, const Series& series, const SeriesPoint& point, Measure pointedAt) {
    QStringList lines{QObject::tr("%1 at %2").arg(toQt(series.label), placeText(scaling, point.x))};
    for (const MeasureText& text : kMeasures) {
        const std::optional<Estimate> estimate = point.estimate(text.measure);
        if (estimate &&
            (text.measure == Measure::Time || text.measure == Measure::OverheadShare || text.measure == pointedAt)) {
            lines += plotTitle(scaling, text.measure) + ": " + withInterval(text.measure, *estimate);
        }
    }
    if (point.timeNs.value > point.fastestNs) {
        lines += QObject::tr("%1 times the fastest, %2")
                     .arg(QString::number(point.timeNs.value / point.fastestNs, 'f', 1), toQt(point.fastest));
    }
    if (pointedAt == Measure::TimePerIteration && point.iterations > 0) {
        lines += QObject::tr("Iterations in a call: %1").arg(toQt(groupedDigits(point.iterations)));
    }
    if (point.isProvisional) {
        lines += QObject::tr("Provisional: not all rounds are in");
    }
    return lines.join('\n');
}

QString missingText(const MissingPoint& point) {
    return QString("%1 (%2): %3").arg(toQt(point.series), toQt(statusName(point.status)), toQt(point.reason));
}

QString omissionText(const Omission& omission) {
    QStringList series;
    std::ranges::transform(omission.series, std::back_inserter(series), toQt);
    return series.join(", ") + " " + toQt(omission.what + ": " + omission.reason);
}

QStringList fixedTexts(const SweepSlice& slice) {
    QStringList texts;
    for (const auto& [name, value] : slice.fixed) {
        texts += toQt(name + " = " + valueText(value));
    }
    return texts;
}

QString frameworksText(const Scaling& scaling) {
    return scaling.frameworks.empty()
               ? QString()
               : QObject::tr("%1 · overhead and memory are not measured in Python").arg(toQt(scaling.frameworks));
}

QString legendText(const Scaling& scaling) {
    QStringList parts = fixedTexts(scaling.slice);
    for (const auto& [device, label] : scaling.devices) {
        parts += scaling.devices.size() > 1 ? QObject::tr(styleOf(device).name) + ": " + toQt(label) : toQt(label);
    }
    parts += toQt(scaling.dataMode);
    parts += QObject::tr("bars are 95% intervals");
    if (std::ranges::any_of(scaling.series, [](const Series& series) {
            return std::ranges::any_of(series.points, &SeriesPoint::isProvisional);
        })) {
        parts += QObject::tr("hollow points are provisional");
    }
    if (!scaling.missing.empty()) {
        parts += QObject::tr("× has no time");
    }
    return parts.join(" · ");
}

} // namespace opscope::views
