#include "views/scaling/scaling_text.h"

#include "engine/edit/value_text.h"
#include "engine/measure/units.h"
#include "views/scaling/axis_scale.h"
#include "views/theme/theme.h"

#include <QObject>

#include <algorithm>
#include <array>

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

QString durationText(double ns) {
    return toQt(formatDuration(ns));
}

QString withInterval(const Estimate& estimate, QString (*text)(double)) {
    return QObject::tr("%1 (%2 to %3)").arg(text(estimate.value), text(estimate.low), text(estimate.high));
}

} // namespace

QColor seriesColour(const Scaling& scaling, const Series& series) {
    return coloursWords(scaling) ? numberedColour(static_cast<std::size_t>(series.words))
                                 : strategyColour(series.strategy);
}

Qt::PenStyle lineStyle(const Scaling& scaling, const Series& series) {
    const bool showsWords = scaling.devices.size() == 1 && hasWords(scaling) && !coloursWords(scaling);
    return styleOf(showsWords ? series.words : series.device).pen;
}

QString plotTitle(Measure measure) {
    switch (measure) {
    case Measure::OverheadShare:
        return QObject::tr("Overhead, as a share of the time");
    case Measure::OverheadTime:
        return QObject::tr("Overhead per call");
    case Measure::Excess:
        return QObject::tr("Excess over the fastest series");
    default:
        return QObject::tr("Time per call");
    }
}

QString pointText(const Scaling& scaling, const Series& series, const SeriesPoint& point) {
    QStringList lines{QObject::tr("%1 at %2").arg(toQt(series.label), toQt(sizeText(scaling.axis, point.x))),
                      QObject::tr("Time: %1").arg(withInterval(point.timeNs, durationText))};
    if (const auto share = point.estimate(Measure::OverheadShare)) {
        lines += QObject::tr("Overhead: %1").arg(withInterval(*share, percentText));
    }
    if (point.timeNs.value > point.fastestNs) {
        lines += QObject::tr("%1 times the fastest").arg(point.timeNs.value / point.fastestNs, 0, 'f', 1);
    }
    if (point.isProvisional) {
        lines += QObject::tr("Provisional: not all rounds are in");
    }
    return lines.join('\n');
}

QString omissionText(const Omission& omission) {
    QStringList series;
    std::ranges::transform(omission.series, std::back_inserter(series), toQt);
    return series.join(", ") + " " + toQt(omission.what + ": " + omission.reason);
}

QString legendText(const Scaling& scaling) {
    QStringList parts;
    for (const auto& [name, value] : scaling.slice.fixed) {
        parts += toQt(name + " = " + valueText(value));
    }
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
    return parts.join(" · ");
}

} // namespace opscope::views
