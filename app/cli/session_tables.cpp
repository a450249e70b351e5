#include "app/cli/session_tables.h"

#include "app/cli/output.h"
#include "app/cli/table.h"
#include "app/cli/trace_tables.h"
#include "engine/analysis/pipeline.h"
#include "engine/analysis/point_traits.h"
#include "engine/measure/point_names.h"
#include "engine/measure/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace opscope::cli {
namespace {

struct Traits {
    /// These get a column each, and the others are said once in the heading.
    std::vector<PointTrait> varying;
    std::vector<std::string> fixed;
};

Traits sortedTraitsOf(const Session& session) {
    Traits traits;
    for (PointTrait& trait : traitsOf(session)) {
        if (trait.varies() || trait.name == "strategy") {
            traits.varying.push_back(std::move(trait));
        } else {
            traits.fixed.push_back(trait.name + "=" + trait.valueOfPoint.front());
        }
    }
    return traits;
}

std::string durationOrDash(const std::optional<double>& ns) {
    return ns ? formatDuration(*ns) : "-";
}

/// An empty text for 0, so that a column is left out where no point uses an accelerator.
std::string countOrBlank(std::int64_t count) {
    return count > 0 ? std::to_string(count) : "";
}

std::string bytesOrBlank(std::int64_t bytes) {
    return bytes > 0 ? formatBytes(bytes) : "";
}

std::vector<std::string> figuresOf(const Point& point) {
    if (!point.timeNs) {
        return {};
    }
    const Estimate& time = *point.timeNs;
    return {
        formatDuration(time.value),
        point.samples < 2 ? "-"
                          : fmt::format("-{:.0f}% +{:.0f}%", 100 * (1 - (time.low / time.value)),
                                        100 * ((time.high / time.value) - 1)),
        point.overheadNs ? formatDuration(point.overheadNs->value) : "-",
        point.overheadShare ? formatShare(point.overheadShare->value) : "-",
        point.excessNs == 0 ? "fastest" : durationOrDash(point.excessNs),
        point.isTraced() ? std::to_string(point.counts.kernels) : "-",
        countOrBlank(point.counts.launches),
        countOrBlank(point.counts.transfers),
        bytesOrBlank(point.counts.transferBytes),
        countOrBlank(point.counts.syncs),
        durationOrDash(point.setupNs),
        point.peakBytes ? formatBytes(*point.peakBytes) : "-",
    };
}

/// Reasons are long and often repeat, so the table only refers to them.
class Footnotes {
public:
    std::string markFor(const std::string& text) {
        auto found = std::ranges::find(m_texts, text);
        if (found == m_texts.end()) {
            found = m_texts.insert(found, text);
        }
        return fmt::format("[{}]", found - m_texts.begin() + 1);
    }

    std::string text() const {
        std::string lines = m_texts.empty() ? "" : "\n";
        for (std::size_t i = 0; i < m_texts.size(); ++i) {
            lines += fmt::format("[{}] {}\n", i + 1, onOneLine(m_texts[i]));
        }
        return lines;
    }

private:
    std::vector<std::string> m_texts;
};

std::string noteOn(const Point& point, Footnotes& footnotes) {
    if (point.status != PointStatus::Ok) {
        return fmt::format("{} {}", statusName(point.status), footnotes.markFor(point.reason));
    }
    std::vector<std::string> notes;
    if (point.isProvisional) {
        notes.emplace_back("provisional");
    } else if (point.stopReason == "budget") {
        notes.push_back(fmt::format("budget spent after round {}", point.rounds));
    }
    if (!point.checkNote.empty()) {
        notes.push_back("unchecked " + footnotes.markFor(point.checkNote));
    }
    if (!point.overheadNs && !runsInPython(point)) {
        notes.push_back("overhead unknown " + footnotes.markFor(point.overheadReason));
    }
    return fmt::format("{}", fmt::join(notes, "; "));
}

/// What a point's pipeline adds to its row: overhead per iteration, the bottleneck, and the id that --pipeline takes.
std::array<std::string, 3> pipelineCells(const Point& point, const SessionReader& reader) {
    const PipelineRecord record = reader.pipeline(point.id, false);
    if (record.isEmpty()) {
        return {};
    }
    const PipelineReport report = reportPipeline(point, record);
    const auto bottleneck = std::ranges::find_if(report.stages, &StageRow::isBottleneck);
    return {report.overheadPerIterationNs ? formatDuration(*report.overheadPerIterationNs) : "",
            bottleneck == report.stages.end() ? "" : bottleneck->stage.node,
            std::to_string(static_cast<std::int64_t>(point.id))};
}

std::string pointsTable(const Session& session, const std::vector<PointTrait>& traits, const SessionReader& reader) {
    std::vector<Table::Column> columns;
    columns.reserve(traits.size());
    for (const PointTrait& trait : traits) {
        columns.push_back({trait.name, trait.isNumber ? kRight : Table::Align::Left});
    }
    for (const char* heading : {"time", "95% interval", "overhead", "share", "excess", "kernels", "launches",
                                "transfers", "moved", "syncs", "set-up", "memory"}) {
        columns.push_back({heading, kRight});
    }
    const std::size_t figuresEnd = columns.size();
    columns.insert(columns.end(), {{"per iteration", kRight}, {"bottleneck"}, {"point", kRight}, {"note"}});

    Table table(std::move(columns));
    Footnotes footnotes;
    for (std::size_t index = 0; index < session.points.size(); ++index) {
        std::vector<std::string> cells = figuresOf(session.points[index]);
        for (std::size_t k = 0; k < traits.size(); ++k) {
            cells.insert(cells.begin() + static_cast<std::ptrdiff_t>(k), traits[k].valueOfPoint[index]);
        }
        cells.resize(figuresEnd);
        std::ranges::move(pipelineCells(session.points[index], reader), std::back_inserter(cells));
        cells.push_back(noteOn(session.points[index], footnotes));
        table.addRow(std::move(cells));
    }
    return table.text() + footnotes.text();
}

std::string opsTable(const Session& session, const std::vector<OpRecord>& ops) {
    Table table({{"node"},
                 {"op"},
                 {"kind"},
                 {"asked for"},
                 {"ran on"},
                 {"calls", kRight},
                 {"time", kRight},
                 {"moved", kRight},
                 {"value of"},
                 {"why"}});
    for (const OpRecord& op : ops) {
        table.addRow({op.node, op.op, op.kind, op.requestedDevice, deviceLabel(op.device, session),
                      std::to_string(op.calls), durationOrDash(op.totalNs), bytesOrBlank(op.bytes), op.source,
                      op.reason});
    }
    return table.text();
}

std::string opsTables(const Session& session, const std::vector<PointTrait>& traits, const SessionReader& reader) {
    std::string text;
    for (std::size_t index = 0; index < session.points.size(); ++index) {
        const Point& point = session.points[index];
        const std::vector<OpRecord> ops = reader.ops(point.id);
        if (!point.isTraced() && ops.empty()) {
            continue;
        }
        std::string title;
        for (const PointTrait& trait : traits) {
            title += fmt::format("{}={} ", trait.name, trait.valueOfPoint[index]);
        }
        const std::string remark =
            point.isTraced() ? fmt::format("for one call; {} of probes taken out", durationOrDash(point.probeNs))
                             : "as the framework logged them";
        text += fmt::format("\n{}({})\n{}", onOneLine(title), remark, opsTable(session, ops));
    }
    return text;
}

std::string pythonNote(const Session& session) {
    std::set<std::string> versions;
    for (const Point& point : session.points) {
        if (const std::string version = frameworkVersion(point, session); !version.empty()) {
            versions.insert(point.strategy.substr(0, point.strategy.find('/')) + " " + version);
        }
    }
    return versions.empty() ? ""
                            : onOneLine(fmt::format("With {}. Their overhead is not measured; the excess is over the "
                                                    "series marked fastest.",
                                                    fmt::join(versions, ", "))) +
                                  "\n";
}

/// For a run that was too short to show the load itself.
std::string loadWarning(const JsonObject& machine) {
    const JsonValue* loadValue = findKey(machine, "load");
    const JsonValue* coresValue = findKey(machine, "cores");
    const double* load = loadValue != nullptr ? loadValue->as<double>() : nullptr;
    const std::int64_t* cores = coresValue != nullptr ? coresValue->as<std::int64_t>() : nullptr;
    if (load == nullptr || cores == nullptr || *load < static_cast<double>(*cores)) {
        return {};
    }
    return fmt::format("The load was {:.1f} on {} cores at the start, so other work may have slowed these calls.\n",
                       *load, *cores);
}

std::string warnings(const Session& session) {
    std::string text;
    for (const Disturbance& disturbance : session.disturbances) {
        text += "These times may be spoiled. " + onOneLine(disturbance.text) + "\n";
    }
    return text.empty() ? loadWarning(session.machine) : text;
}

} // namespace

std::string sessionAsTables(const Session& session, const SessionReader& reader, bool withOps) {
    const SessionSummary& summary = session.summary;
    std::string title =
        fmt::format("Session {}: {} ({}, {} of {} points, started {})\n", static_cast<std::int64_t>(summary.id),
                    onOneLine(summary.name), statusName(summary.status), session.points.size(), session.plannedPoints,
                    onOneLine(summary.started));
    if (!summary.tags.empty()) {
        title += onOneLine(fmt::format("Tags: {}", fmt::join(summary.tags, ", "))) + "\n";
    }
    if (!summary.notes.empty()) {
        title += "Notes: " + asLines(summary.notes);
    }
    if (session.points.empty()) {
        return title;
    }
    if (summary.origin == SessionOrigin::Trace) {
        return title + traceAsTables(session, reader.ops(session.points.front().id), withOps);
    }
    const Traits traits = sortedTraitsOf(session);
    const std::string fixed = onOneLine(fmt::format("{}", fmt::join(traits.fixed, " ")));
    return title + fixed + "\n" + pythonNote(session) + warnings(session) + "\n" +
           pointsTable(session, traits.varying, reader) + (withOps ? opsTables(session, traits.varying, reader) : "");
}

} // namespace opscope::cli
