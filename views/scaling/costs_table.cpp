#include "views/scaling/costs_table.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/measure/units.h"
#include "views/plot/axis_scale.h"
#include "views/results/table_cells.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <array>
#include <cmath>

namespace opscope::views {
namespace {

constexpr std::array<TableColumn, 7> kColumns{{
    {"Series", "One way of running the workload"},
    {"Fixed cost", "What a call would take at size 0, by the fitted line. ± is its 95% interval", true},
    {"Cost per unit", "What each further element, byte or step of the parameter adds, by the fitted line", true},
    {"Fitted over", "The sizes that the line goes through. It says nothing about others", true},
    {"Set-up", "Planning and compiling, paid once and timed once. On an accelerator it includes opening the device",
     true},
    {"Repaid after", "The calls after which the time saved over the baseline passes the extra set-up", true},
    {"Limits", "Why a figure is missing, or sizes were left out"},
}};
constexpr int kLimitsColumn = 6;

QString unitText(const Scaling& scaling) {
    if (scaling.axis.unit == SizeUnit::Parameter) {
        return toQt(scaling.slice.param);
    }
    return scaling.axis.unit == SizeUnit::Bytes ? QObject::tr("byte") : QObject::tr("element");
}

TableCell estimateCell(const std::optional<Estimate>& ns) {
    if (!ns) {
        return {"–"};
    }
    return {durationText(ns->value) + " ±" + percentText((ns->high / ns->value) - 1), ns->value,
            withInterval(Measure::Time, *ns)};
}

/// To two digits, as set-up is timed only once.
QString callsText(double calls) {
    const double unit = std::pow(10, std::max(std::floor(std::log10(calls)) - 1, 0.0));
    return calls == 1
               ? QObject::tr("1 call")
               : QObject::tr("≈ %1 calls").arg(toQt(groupedDigits(std::llround(std::round(calls / unit) * unit))));
}

TableCell paybackCell(const Payback& payback) {
    if (!payback.calls) {
        return {.text = "–", .toolTip = toQt(payback.note)};
    }
    return *payback.calls == 0 ? TableCell{QObject::tr("at once"), 0, QObject::tr("Its set-up is no longer")}
                               : TableCell{callsText(*payback.calls), payback.calls};
}

TableCell rangeCell(const ScalingAxis& axis, const CostFit& fit) {
    if (fit.points == 0) {
        return {"–"};
    }
    return {QObject::tr("%1 to %2").arg(toQt(sizeText(axis, fit.fromX)), toQt(sizeText(axis, fit.toX))), fit.toX,
            QObject::tr("%1 sizes, each within %2 of the line").arg(fit.points).arg(percentText(fit.misfit))};
}

} // namespace

CostsTable::CostsTable() : DataTable("costs", tr("Fitted costs of each series"), kColumns, kLimitsColumn) {}

void CostsTable::present(const Scaling& scaling, const std::vector<SeriesCosts>& costs, PointId marked) {
    std::vector<TableRow> rows;
    for (const auto& [place, fit, point, payback] : costs) {
        const Series& series = scaling.series.at(place);
        rows.push_back({{.text = toQt(series.label), .colour = asText(seriesColour(scaling, series))},
                        estimateCell(fit.fixedNs),
                        estimateCell(fit.perUnitNs),
                        rangeCell(scaling.axis, fit),
                        durationCell(payback.setupNs),
                        paybackCell(payback),
                        {.text = limitsText(costs[rows.size()]), .colour = colours().muted}});
    }
    setRows(std::move(rows));
    markRows([&](std::size_t row) { return costs[row].point == marked; });
}

QString limitsText(const SeriesCosts& costs) {
    QStringList limits{toQt(costs.fit.note), toQt(costs.payback.note)};
    limits.removeAll({});
    return limits.join("; ");
}

QString costsNote(const Scaling& scaling, const Point& at) {
    const std::string& param = scaling.slice.param;
    QStringList where = fixedTexts(scaling.slice);
    if (!param.empty()) {
        where.prepend(toQt(param + " = " + paramText(paramOf(at.params, param))));
    }
    const QString fit = QObject::tr("The line is time = fixed cost + cost per unit × size, and the unit is one %1. ")
                            .arg(unitText(scaling));
    return (param.empty() ? QString() : fit) +
           QObject::tr("Set-up is repaid against %1%2. It is timed once, so the number of calls is rough.")
               .arg(toQt(scaling.slice.baseline), where.isEmpty() ? "" : QObject::tr(" at %1").arg(where.join(", ")));
}

QString costsRemark(const Scaling& scaling, const SeriesCosts& costs) {
    const CostFit& fit = costs.fit;
    QStringList terms;
    if (fit.fixedNs) {
        terms += QObject::tr("%1 fixed").arg(durationText(fit.fixedNs->value));
    }
    if (fit.perUnitNs) {
        terms += QObject::tr("%1 per %2").arg(durationText(fit.perUnitNs->value), unitText(scaling));
    }
    QStringList parts;
    if (terms.isEmpty()) {
        parts += QObject::tr("no fitted costs, as %1").arg(toQt(fit.note));
    } else {
        parts += QObject::tr("about %1, from %2").arg(terms.join(" + "), rangeCell(scaling.axis, fit).text);
    }
    if (costs.payback.calls.value_or(0) > 0) {
        parts += (costs.payback.compiles ? QObject::tr("here, compiling is repaid after %1, against %2")
                                         : QObject::tr("here, set-up is repaid after %1, against %2"))
                     .arg(callsText(*costs.payback.calls), toQt(scaling.slice.baseline));
    }
    return toQt(scaling.series.at(costs.series).label) + ": " + parts.join(" · ");
}

} // namespace opscope::views
