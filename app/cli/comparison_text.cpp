#include "app/cli/comparison_text.h"

#include "app/cli/output.h"
#include "app/cli/table.h"
#include "engine/analysis/point_text.h"
#include "engine/compare/op_changes.h"
#include "engine/measure/units.h"
#include "engine/traces/traced_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opscope::cli {
namespace {

constexpr std::size_t kFewOps = 8;

/// Paragraphs and tables, with an empty line between them.
class Page {
public:
    explicit Page(TextForm form) : m_isMarkdown(form == TextForm::Markdown) {}

    void addHeading(const std::string& text) { add(m_isMarkdown ? "### " + asMarkdown(text) : onOneLine(text)); }
    void addText(const std::string& text) { add(m_isMarkdown ? asMarkdown(text) : onOneLine(text)); }
    void addTable(const Table& table) { m_text += "\n" + (m_isMarkdown ? table.markdown() : table.text()); }
    const std::string& text() const { return m_text; }

private:
    void add(const std::string& line) { m_text += (m_text.empty() ? "" : "\n") + line + "\n"; }

    bool m_isMarkdown;
    std::string m_text;
};

std::string nameOf(const Session& session) {
    return fmt::format("{} (session {})", session.summary.name, static_cast<std::int64_t>(session.summary.id));
}

std::string ratioText(double ratio) {
    return ratio < 0.1 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.{}f}", ratio, ratio < 10 ? 2 : 0);
}

Table pointsTable(const Comparison& comparison) {
    Table table({{"point"},
                 {"old", kRight},
                 {"new", kRight},
                 {"ratio", kRight},
                 {"adjusted", kRight},
                 {"interval"},
                 {"verdict"},
                 {"note"}});
    for (const ComparedPoint& point : comparison.points) {
        const Estimate& ratio = point.ratio;
        const bool hasInterval = ratio.low < ratio.high;
        table.addRow({describePair(comparison, point), formatDuration(point.before.timeNs->value),
                      formatDuration(point.after.timeNs->value), ratioText(point.measuredRatio),
                      hasInterval ? ratioText(ratio.value) : "",
                      hasInterval ? ratioText(ratio.low) + " to " + ratioText(ratio.high) : "",
                      std::string(verdictName(point.verdict)), point.note});
    }
    return table;
}

void addOps(const Comparison& comparison, const ComparedPoint& point, const SessionReader& reader, bool isWhole,
            Page& page) {
    constexpr std::size_t kLongestName = 70;
    std::vector<OpChange> changes = opChanges(reader, point);
    const std::size_t count = changes.size();
    if (count == 0) {
        return;
    }
    changes.resize(isWhole ? count : std::min(count, kFewOps));
    Table table({{"change", kRight}, {"old", kRight}, {"new", kRight}, {"calls", kRight}, {"kind"}, {"node"}, {"op"}});
    for (const OpChange& change : changes) {
        table.addRow({(change.changeNs() < 0 ? "-" : "+") + formatDuration(std::abs(change.changeNs())),
                      formatDuration(change.beforeNs), formatDuration(change.afterNs),
                      change.callsBefore == change.callsAfter
                          ? groupedDigits(change.callsAfter)
                          : groupedDigits(change.callsBefore) + " → " + groupedDigits(change.callsAfter),
                      change.kind, change.node, shortOpName(change.op, kLongestName)});
    }
    page.addText(fmt::format("Op by op, {}{}:", describePair(comparison, point),
                             changes.size() < count
                                 ? fmt::format(" (the largest {} of {} changes; --ops prints all)", kFewOps, count)
                                 : ""));
    page.addTable(table);
    if (const std::string note = driftNote(point); !note.empty()) {
        page.addText(note);
    }
}

/// Null if all are the same, or among several none has changed for certain.
const ComparedPoint* mostChanged(const Comparison& comparison) {
    const auto weight = [&](const ComparedPoint& point) {
        const bool counts = point.verdict == Verdict::Faster || point.verdict == Verdict::Slower ||
                            (point.verdict == Verdict::Inconclusive && comparison.points.size() == 1);
        return counts ? std::abs(std::log(point.ratio.value)) : -1;
    };
    const auto most = std::ranges::max_element(comparison.points, {}, weight);
    return most == comparison.points.end() || weight(*most) < 0 ? nullptr : &*most;
}

void addUnpaired(const Comparison& comparison, Page& page) {
    if (comparison.unpaired.empty()) {
        return;
    }
    Table table({{"in"}, {"point"}, {"reason"}});
    for (const UnpairedPoint& lone : comparison.unpaired) {
        table.addRow({lone.isBefore ? "old" : "new",
                      pointCaption(lone.isBefore ? comparison.before : comparison.after, lone.point), lone.reason});
    }
    page.addText("Without a partner:");
    page.addTable(table);
}

void addDifferences(const Comparison& comparison, Page& page) {
    if (comparison.differences.empty()) {
        page.addText("The workload, settings, machine and versions are the same.");
        return;
    }
    Table table({{"topic"}, {"subject"}, {"old"}, {"new"}});
    for (const Difference& difference : comparison.differences) {
        table.addRow({difference.topic, difference.subject, difference.before.empty() ? "none" : difference.before,
                      difference.after.empty() ? "none" : difference.after});
    }
    page.addText("What differs:");
    page.addTable(table);
}

std::string adviceOn(const Comparison& comparison) {
    const bool areMeasured = comparison.before.summary.origin == SessionOrigin::Measured &&
                             comparison.after.summary.origin == SessionOrigin::Measured;
    if (comparison.points.empty()) {
        return "To pair points by hand, name their series with --old-series and --new-series.";
    }
    if (!areMeasured || std::ranges::count(comparison.points, Verdict::Inconclusive, &ComparedPoint::verdict) == 0) {
        return {};
    }
    if (!canBeSettledHere(comparison)) {
        return "To settle what is inconclusive, run each again on its own machine and versions, with more --rounds.";
    }
    const auto flag = [](const std::string& name, const SeriesFilter& filter) {
        return filter == SeriesFilter() ? "" : fmt::format(" {} {}", name, formatSeriesFilter(filter));
    };
    return fmt::format("To settle what is inconclusive, run both again, interleaved: opscope-cli rerun {} {} "
                       "--inconclusive{}{}{}",
                       static_cast<std::int64_t>(comparison.before.summary.id),
                       static_cast<std::int64_t>(comparison.after.summary.id),
                       flag("--old-series", comparison.options.before), flag("--new-series", comparison.options.after),
                       comparison.isInterleaved ? " --rounds 100" : "");
}

} // namespace

std::string comparisonAsText(const Comparison& comparison, const SessionReader& reader, bool withOps, TextForm form) {
    Page page(form);
    page.addHeading(
        fmt::format("{} → {}: {}", nameOf(comparison.before), nameOf(comparison.after), tallyOf(comparison)));
    if (!comparison.points.empty()) {
        page.addTable(pointsTable(comparison));
        page.addText(
            fmt::format("Ratios are new over old. Verdicts judge the ratio adjusted for the machine's pace, and "
                        "take a change of {:g}% or more.",
                        100 * comparison.options.minimumEffect));
    }
    const ComparedPoint* most = mostChanged(comparison);
    for (const ComparedPoint& point : comparison.points) {
        if (withOps || &point == most) {
            addOps(comparison, point, reader, withOps, page);
        }
    }
    addUnpaired(comparison, page);
    addDifferences(comparison, page);
    if (const std::string advice = adviceOn(comparison); !advice.empty()) {
        page.addText(advice);
    }
    return page.text();
}

} // namespace opscope::cli
