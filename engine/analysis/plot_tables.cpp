#include "engine/analysis/plot_tables.h"

#include "engine/analysis/session_points.h"
#include "engine/measure/point_names.h"

#include <array>

namespace opscope {
namespace {

constexpr std::array<std::pair<Measure, std::string_view>, 7> kMeasures{{{Measure::Time, "median_ns"},
                                                                         {Measure::OverheadShare, "overhead_share"},
                                                                         {Measure::OverheadTime, "overhead_ns"},
                                                                         {Measure::Excess, "excess_ns"},
                                                                         {Measure::TimePerElement, "ns_per_element"},
                                                                         {Measure::Throughput, "elements_per_second"},
                                                                         {Measure::SpeedUp, "speed_up"}}};

JsonValue idCell(PointId id) {
    return static_cast<std::int64_t>(id);
}

JsonValue statusCell(PointStatus status) {
    return std::string(statusName(status));
}

void addEstimate(JsonList& cells, const std::optional<Estimate>& estimate) {
    for (const auto member : {&Estimate::value, &Estimate::low, &Estimate::high}) {
        cells.push_back(estimate ? JsonValue(*estimate.*member) : JsonValue());
    }
}

std::string unitName(const Scaling& scaling) {
    if (scaling.axis.unit == SizeUnit::Parameter) {
        return scaling.slice.param;
    }
    return scaling.axis.unit == SizeUnit::Bytes ? "bytes" : "elements";
}

std::vector<std::string> scalingColumns(const Sweep& sweep) {
    std::vector<std::string> columns{"point_id", "series", "strategy", "device", "threads", "data"};
    for (const SweepAxis& axis : sweep) {
        columns.push_back("param_" + axis.param);
    }
    columns.insert(columns.end(), {"x", "x_unit", "input_elements", "status", "reason", "provisional"});
    for (const auto& [measure, name] : kMeasures) {
        for (const char* end : {"", "_low", "_high"}) {
            columns.push_back(std::string(name) + end);
        }
    }
    columns.insert(columns.end(), {"baseline", "peak_bytes", "excess_over", "framework_version", "iterations",
                                   "ns_per_iteration", "ns_per_iteration_low", "ns_per_iteration_high"});
    return columns;
}

void addStacks(CsvTable& table, const std::string& panel, const std::vector<TimeStack>& stacks) {
    const JsonValue none;
    for (const TimeStack& stack : stacks) {
        const auto addRow = [&](const TimePart& part, const JsonValue& ns) {
            table.addRow({panel, idCell(stack.id), stack.label, statusCell(stack.status), cellOf(stack.callNs),
                          part.kind, part.node, part.op, none, none, ns, stack.note});
        };
        for (const TimePart& part : stack.parts) {
            addRow(part, part.ns);
        }
        if (stack.parts.empty()) {
            addRow({}, none);
        }
    }
}

} // namespace

CsvTable scalingTable(const Session& session, const Scaling& scaling) {
    CsvTable table(scalingColumns(session.workload.sweep));
    const auto addRow = [&](PointId id, const std::string& series, double x, const SeriesPoint* figures) {
        const Point& point = *findPoint(session, id);
        JsonList cells{idCell(id), series, point.strategy, point.device, std::int64_t{point.threads}, point.data};
        for (const SweepAxis& axis : session.workload.sweep) {
            cells.push_back(paramOf(point.params, axis.param));
        }
        cells.insert(cells.end(), {scaling.axis.words.empty() ? JsonValue(x) : JsonValue(), unitName(scaling),
                                   point.inputElements, statusCell(point.status), point.reason, point.isProvisional});
        for (const auto& [measure, name] : kMeasures) {
            addEstimate(cells, figures == nullptr ? std::nullopt : figures->estimate(measure));
        }
        cells.insert(cells.end(), {scaling.slice.baseline, figures == nullptr ? JsonValue() : cellOf(point.peakBytes)});
        const std::optional<Estimate> each =
            figures == nullptr ? std::nullopt : figures->estimate(Measure::TimePerIteration);
        cells.insert(cells.end(),
                     {figures == nullptr ? JsonValue() : JsonValue(figures->fastest), frameworkVersion(point, session),
                      each ? JsonValue(figures->iterations) : JsonValue()});
        addEstimate(cells, each);
        table.addRow(cells);
    };
    for (const Series& series : scaling.series) {
        for (const SeriesPoint& point : series.points) {
            addRow(point.id, series.label, point.x, &point);
        }
    }
    for (const MissingPoint& point : scaling.missing) {
        addRow(point.id, point.series, point.x, nullptr);
    }
    return table;
}

CsvTable costsTable(const Scaling& scaling, const std::vector<SeriesCosts>& costs) {
    CsvTable table{"series",          "fixed_ns",         "fixed_ns_low", "fixed_ns_high", "ns_per_unit",
                   "ns_per_unit_low", "ns_per_unit_high", "unit",         "from",          "to",
                   "misfit",          "fit_note",         "point_id",     "setup_ns",      "baseline",
                   "calls_to_repay",  "repay_note"};
    for (const auto& [series, fit, point, payback] : costs) {
        const auto ifFitted = [isFitted = fit.points > 0](double value) {
            return isFitted ? JsonValue(value) : JsonValue();
        };
        JsonList cells{scaling.series.at(series).label};
        addEstimate(cells, fit.fixedNs);
        addEstimate(cells, fit.perUnitNs);
        cells.insert(cells.end(), {unitName(scaling), ifFitted(fit.fromX), ifFitted(fit.toX), ifFitted(fit.misfit),
                                   fit.note, point ? idCell(*point) : JsonValue(), cellOf(payback.setupNs),
                                   scaling.slice.baseline, cellOf(payback.calls), payback.note});
        table.addRow(cells);
    }
    return table;
}

CsvTable winnerTable(const WinnerMap& map) {
    CsvTable table(std::vector<std::string>{"param_" + map.slice.param, "param_" + map.upParam, "point_id", "series",
                                            "outcome", "median_ns", "median_ns_low", "median_ns_high", "reason"});
    const JsonValue none;
    for (std::size_t row = 0; row < map.upValues.size(); ++row) {
        for (std::size_t column = 0; column < map.acrossValues.size(); ++column) {
            const WinnerCell& cell = map.cells[row][column];
            const std::string lead = cell.leaders() > 1 ? "tie" : "winner";
            for (const Finish& finish : cell.finishes) {
                table.addRow({map.acrossValues[column], map.upValues[row], idCell(finish.id),
                              map.rivals[finish.rival].label, finish.isLeader ? lead : std::string("slower"),
                              finish.timeNs.value, finish.timeNs.low, finish.timeNs.high, none});
            }
            for (const MissingPoint& point : cell.missing) {
                table.addRow({map.acrossValues[column], map.upValues[row], idCell(point.id), point.series,
                              statusCell(point.status), none, none, none, point.reason});
            }
        }
    }
    return table;
}

CsvTable breakdownTable(const Breakdown& breakdown, PointId point, const SampleSpread& samples) {
    CsvTable table{"panel", "point_id", "bar",   "status", "median_ns", "kind",
                   "node",  "op",       "round", "calls",  "ns",        "note"};
    addStacks(table, "sizes", breakdown.bySize);
    addStacks(table, "strategies", breakdown.byStrategy);
    const JsonValue none;
    for (const RoundSamples& round : samples.rounds) {
        for (const double ns : round.timesNs) {
            table.addRow({std::string("samples"), idCell(point), none, none, none, none, none, none,
                          std::int64_t{round.round}, round.calls, ns, none});
        }
    }
    return table;
}

} // namespace opscope
